r = [1 0]; v = [0 1.1]; dt = 0.02;
energy = @(r, v) dot(v, v)/2 - 1/norm(r);
E0 = energy(r, v);
for k = 1:500
  v = v - dt/2 * r/norm(r)^3;
  r = r + dt*v;
  v = v - dt/2 * r/norm(r)^3;
end
r
printf("drift %.3e, angle %.2f deg\n", energy(r, v) - E0, rad2deg(atan2(r(2), r(1))));
