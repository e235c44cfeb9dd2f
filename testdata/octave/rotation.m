Rz = @(a) [cos(a) -sin(a) 0; sin(a) cos(a) 0; 0 0 1];
p = Rz(pi/6) * [1; 2; 3]
n = cross([1 2 3], [4 5 6])
angle = acosd(dot(p, [1; 2; 3]) / norm(p)^2)
trace(Rz(1)^3)
