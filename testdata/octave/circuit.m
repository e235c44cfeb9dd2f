%{
Mesh analysis of a resistor network.
Résistances en Ω, tensions en V.
%}
R = [ 30 -10   0
     -10  35  -5   % second mesh
       0  -5  20 ];
V = [12
     0
     -5];
I = R \ V;
for m = 1:3
  fprintf("I%d = %+8.3f mA — maille n°%d\n", m, 1e3*I(m), m);
end
