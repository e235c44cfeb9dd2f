Kp = 2; Ki = 1; Kd = 0.1; dt = 0.05;
y = 0; integral = 0; last = 1; out = [];
for t = 0:dt:5
  e = 1 - y;
  integral += e*dt;
  u = min(max(Kp*e + Ki*integral + Kd*(e - last)/dt, -1.5), 1.5);
  last = e;
  y += dt*(u - y);
  out(end+1) = y;
end
settled = find(abs(out - 1) > 0.05, 1, 'last') * dt
final = out(end)
