"""A user's formula loads as it was meant, or is refused with the cause."""

import pytest

from inquiry_eval import Equation, InquiryError


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("S = πr²", "S = pi*r**2"),
        ("L = 2πr", "L = 2*pi*r"),
        ("V = (4/3)𝜋𝑟³", "V = 4/3*pi*r**3"),
        ("S = 2πr₁ h", "S = 2*pi*r_1*h"),
        ("S = r²π", "S = r**2*pi"),
        ("y = a sinθ", "y = a*sin(theta)"),
        ("v = Δx/∆t", "v = Deltax/Deltat"),
        ("Δp = ρ*g*h", "Deltap = rho*g*h"),
        ("B = μ0*I/(2πr)", "B = mu0*I/2/pi/r"),
        ("y = F_μν*a", "y = F_munu*a"),
        ("y = x[0]*x[1] + x[12]", "y = x0*x1 + x12"),
        ("y = X[:, 0]**2 - np.sin(X[:,1])", "y = X0**2 - sin(X1)"),
        ("y = Sin[x]*Exp[-t]", "y = sin(x)*exp(-t)"),
        (r"y = \sqrt[3]{x}", "y = x**(1/3)"),
        (r"$E = \frac{1}{2} m v^2_0$", "E = 1/2*m*v_0**2"),
        (
            r"\begin{align} y &= \alpha \sin^2 (x) + \log_2 (x) \end{align}",
            "y = alpha*sin(x)**2 + log(x)/log(2)",
        ),
        (r"\boxed{y = a \cdot b}", "y = a*b"),
        (r"\[ f = \frac{64}{\mathrm{Re}} \]", "f = 64/Re"),
        (r"\rho = \frac{mass}{V_{in}}", "rho = mass/V_in"),
        (r"y = n \left(\frac{a}{b}\right)", "y = n*a/b"),
        (r"y = \frac{1}{2}\left(m v^2\right)", "y = 1/2*m*v**2"),
        ("F = k (x - x0)", "F = k*(x - x0)"),
        ("F = G (m1*m2)/r^2", "F = G*m1*m2/r**2"),
        ("y = a*sin (x)", "y = a*sin(x)"),
        ("y = a*sin x", "y = a*sin(x)"),
        ("y = (1/2)(m)(v^2)", "y = 1/2*m*v**2"),
        ("y = 2*log_P^2 + log_Q", "y = 2*log_P**2 + log_Q"),
        (r"KE = \frac{m v^2}{2}", "KE = m*v**2/2"),
        ("λmax = b/T", "lambdamax = b/T"),
        ("y = a (1-x)", "y = a*(1 - x)"),
        (r"y = a \, \mathrm{e}^{x}", "y = a*exp(x)"),
        (r"y = a\sqrt{x} + \pi{r} + \alpha{b}", "y = a*sqrt(x) + pi*r + alpha*b"),
        ("y = mx + b", "y = mx + b"),
        ("g(x) = 2*x + 1", "g = 2*x + 1"),
        (r"\psi\left(x, t\right) = x t", "psi = x*t"),
        ("x**2 = f(x)", "f = x**2"),
    ],
)
def test_what_loads(written, meant):
    assert Equation.parse(written).text == meant


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        *((text, "one variable or a product") for text in ("p = ρgh", "F = μN", "E = ħω", "y = sin(2πft)")),
        *((text, "one variable or a product") for text in ("E = mc²", r"E = \frac{1}{2}mv^2")),
        *(
            (f"F = m*a {unit}", "may be a unit")
            for unit in ("(N)", "[N]", "(kg m/s^2)", "(m/s²)", "(kg m-3)", "(J/(kg K))", "(1)", "N")
        ),
        ("E = m*c**2 (J)", "may be a unit"),
        ("E = m*c**2(J)", "may be a unit"),
        ("v = a + b (m s-1)", "may be a unit"),
        (r"$F = m a \, \mathrm{N}$", "may be a unit"),
        (r"F = m a \text{ N}", "may be a unit"),
        (r"v = \frac{\mathrm{d}x}{\mathrm{d}t}", "derivative"),
        ("E = m c^2 (J).", "may be a unit"),
        ("F = m (kg) * a", "may be a unit"),
        (r"F = m a \quad (\text{N})", "may be a unit"),
        (r"y = \operatorname{erf}(x) + 1", "not known"),
        (r"y = 2 x\left(t\right)", "not known"),
        ("y = x[i]*2", "not known"),
        ("y = a +- b", "plus or minus"),
        ("y = x{1}*2", "not a known function"),
        ("y = x[t-1]", "not a known function"),
        ("F (N) = m*a", "N stands in the bracket after F"),
        ("log(y) = a*x", "the output alone"),
        (r"x = a \pm \sqrt{b}", r"\\pm is not"),
        *(
            (rf"y = a \{command} b", rf"\\{command} is not")
            for command in ("mp", "nabla", "partial", "int", "infty", "approx", "dot", "otimes", "cdots")
        ),
        (r"y = 2\frac{1}{2} x", "mixed number"),
    ],
)
def test_what_is_refused(written, cause):
    with pytest.raises(InquiryError, match=cause):
        Equation.parse(written)


def test_listed_inputs_settle_a_run_of_letters():
    assert Equation.parse("p = ρgh", inputs=["ρ", "g", "h"]).text == "p = rho*g*h"
    assert Equation.parse(r"E = \frac{mv^2}{2}", inputs=["m", "v"]).text == "E = m*v**2/2"
    assert Equation.parse("y = x[0]*x[1]", inputs=["x[0]", "x_1"]).text == "y = x0*x_1"


@pytest.mark.parametrize("written", [r"y = m \pm p", "y = m*p (m)", "y = m[0]"])
def test_listed_inputs_do_not_make_a_variable_of_anything_else(written):
    with pytest.raises(InquiryError):
        Equation.parse(written, inputs=["m", "p"])


def test_the_outputs_bracket_gives_the_first_inputs():
    assert Equation.parse("f(z, x) = a*x + z").inputs == ("z", "x", "a")
    assert Equation.parse("f(x, z) = 2*x").inputs == ("x", "z")


@pytest.mark.parametrize(
    "text", ["T = x + 273.15 K", "v = 9.81 m/s^2 * t", "d = 10 m/s * t", "y = (x + 1.5 kg)/z"]
)
def test_a_number_with_its_unit_is_refused(text):
    with pytest.raises(InquiryError, match="may be a unit"):
        Equation.parse(text)


@pytest.mark.parametrize(
    ("text", "inputs"),
    [("E = 0.5 m v^2", "m v"), ("y = 2.5 x + 1.5 z", "x z"), ("y = 0.5 s^2", "s"), ("y = 2 m + b", "b m")],
)
def test_a_factor_with_the_name_of_a_unit_is_read(text, inputs):
    assert Equation.parse(text).inputs == tuple(inputs.split())
