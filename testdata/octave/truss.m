k = [100 200 150];
K = zeros(4);
for el = 1:3
  dofs = [el, el+1];
  K(dofs, dofs) += k(el) * [1 -1; -1 1];
end
K
free = 2:4; F = [0; 0; 0; 30]; u = zeros(4, 1);
u(free) = K(free, free) \ F(free)
reaction = K(1,:) * u
