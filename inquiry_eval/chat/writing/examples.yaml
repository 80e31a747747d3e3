# Worked examples. Observations, verdicts and the finish are worked out from the equation.
# No two share a form, so three remain when the one that matches the task is left out.
examples:
  - equation: Z = X*Y
    steps:
      - set: {X: 2, Y: 2}
      - thought: With X and Y both at 2, Z is 4. This is my baseline.
      - set: {X: 3}
      - thought: I raised X from 2 to 3, and Z rose by 2, from 4 to 6.
      - set: {X: 5}
      - thought: I raised X by 2, and Z rose by 4. Each unit of X adds 2 to Z.
      - hypothesis: Z = X + X
      - set: {Y: 3}
      - thought: I raised Y from 2 to 3, and Z rose by 5, which is the value of X. So Y matters too.
      - set: {Y: 6}
      - thought: I doubled Y, and Z doubled from 15 to 30. Z is in proportion to both inputs.
      - hypothesis: Z = X*Y
  - equation: Z = Y - X
    steps:
      - set: {X: 3, Y: 8}
      - thought: With X at 3 and Y at 8, Z is 5. This is my baseline.
      - set: {X: 4}
      - thought: I raised X by 1, and Z fell by 1, from 5 to 4.
      - set: {X: 10}
      - thought: I raised X by 6, and Z fell by 6. X seems to be subtracted.
      - set: {Y: 9}
      - thought: I raised Y by 1, and Z rose by 1, from -2 to -1.
      - set: {Y: 14}
      - thought: I raised Y by 5, and Z rose by 5. Y seems to be added.
      - hypothesis: Z = Y - X
  - equation: Z = X/Y
    steps:
      - set: {X: 6, Y: 2}
      - thought: With X at 6 and Y at 2, Z is 3. This is my baseline.
      - set: {X: 12}
      - thought: I doubled X, and Z doubled from 3 to 6.
      - set: {X: 24}
      - thought: I doubled X again, and Z doubled from 6 to 12. Z is in proportion to X.
      - set: {Y: 4}
      - thought: I doubled Y, and Z halved from 12 to 6.
      - set: {Y: 12}
      - thought: I tripled Y, and Z fell to a third, from 6 to 2. Y seems to divide.
      - hypothesis: Z = X/Y
  - equation: Z = -X - Y
    steps:
      - set: {X: 1, Y: 4}
      - thought: With X at 1 and Y at 4, Z is -5. This is my baseline.
      - set: {X: 2}
      - thought: I raised X by 1, and Z fell by 1, from -5 to -6.
      - set: {X: 7}
      - thought: I raised X by 5, and Z fell by 5. X seems to be subtracted.
      - set: {Y: 5}
      - thought: I raised Y by 1, and Z fell by 1, from -11 to -12.
      - set: {Y: 9}
      - thought: I raised Y by 4, and Z fell by 4. Y seems to be subtracted too.
      - hypothesis: Z = -X - Y
