nx = 11; r = 0.4;
u = sin(pi*linspace(0, 1, nx));
u([1 end]) = 0;
for step = 1:50
  u(2:end-1) = u(2:end-1) + r*(u(3:end) - 2*u(2:end-1) + u(1:end-2));
end
u
