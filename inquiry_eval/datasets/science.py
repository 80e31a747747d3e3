"""The 26 laws of the `science` set. The list is that of arXiv:2610.21604; names and meanings are ours."""

from inquiry_eval.equations.equation import Equation

_LAWS = """
molar-concentration | c = m/(M*V) | c molar concentration; m mass of solute; M molar mass; V volume of solution
linear-decay | N = N_initial - r*t | N amount left; N_initial initial amount; r rate of loss; t time
total-force | F = F_i + m*a | F total force; F_i initial force; m mass; a acceleration
newtons-second-law | F = m*a | F force; m mass; a acceleration
average-force | F = m*delta_v/delta_t | F force; m mass; delta_v change in velocity; delta_t time interval
angular-velocity | omega = omega_0 + alpha*t | omega angular velocity; omega_0 initial angular velocity; alpha angular acceleration; t time
work-with-friction | W = (F_g - F_f)*d | W net work; F_g gravitational force; F_f friction force; d distance
work | W = F*s | W work; F force; s displacement
velocity | v = v_0 + a*t | v velocity; v_0 initial velocity; a acceleration; t time
ideal-gas | p = n*R*T/V | p pressure; n amount of substance; R gas constant; T temperature; V volume
gravitational-energy | U_g = -G*m_1*m_2/r | U_g gravitational potential energy; G gravitational constant; m_1 first mass; m_2 second mass; r distance
potential-energy | E = m*g*h | E potential energy; m mass; g gravitational acceleration; h height
osmotic-pressure | pi = M*R*T | pi osmotic pressure; M molarity; R gas constant; T temperature
gravitational-potential | V_g = -G*m/r | V_g gravitational potential; G gravitational constant; m mass; r distance
electric-energy | U = q*E*d | U electric potential energy; q charge; E electric field strength; d distance
gibbs-energy | delta_G = delta_H - T*delta_S | delta_G change in Gibbs free energy; delta_H change in enthalpy; T temperature; delta_S change in entropy
hydrostatic-pressure | P = P_0 + rho*g*h | P pressure at depth; P_0 surface pressure; rho density; g gravitational acceleration; h depth
terminal-voltage | U = U_i - I*R | U terminal voltage; U_i source voltage; I current; R internal resistance
mass-energy | delta_E = delta_m*c**2 | delta_E change in energy; delta_m change in mass; c speed of light
reynolds-number | Re = rho*v*D/eta | Re Reynolds number; rho density; v flow speed; D diameter; eta dynamic viscosity
ohms-law | U = I*R | U voltage; I current; R resistance
displacement | s = s_0 + v_0*t + a*t**2/2 | s position; s_0 initial position; v_0 initial velocity; t time; a acceleration
acceleration-with-friction | a = (F - F_fr)/m | a acceleration; F applied force; F_fr friction force; m mass
centripetal-acceleration | a_c = v**2/r | a_c centripetal acceleration; v speed; r radius
wire-resistance | R = rho*l/A | R resistance; rho resistivity; l length; A cross-sectional area
net-force | F_net = F_app - F_f | F_net net force; F_app applied force; F_f friction force
"""


def science() -> list[Equation]:
    laws = []
    for line in _LAWS.strip().splitlines():
        name, text, meanings = line.split(" | ")
        descriptions = dict(meaning.split(" ", 1) for meaning in meanings.split("; "))
        laws.append(Equation.parse(text, name=name, descriptions=descriptions))
    return laws
