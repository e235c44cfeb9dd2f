1;
function dy = pendulum(t, y, g, L)
  dy = [y(2); -g/L*sin(y(1))];
end
rhs = @(t, y) pendulum(t, y, 9.81, 0.5);
h = 0.01; t = 0:h:1;
y = zeros(2, length(t));
y(:,1) = [pi/4; 0];
for k = 1:length(t)-1
  k1 = rhs(t(k), y(:,k));
  k2 = rhs(t(k) + h/2, y(:,k) + h/2*k1);
  k3 = rhs(t(k) + h/2, y(:,k) + h/2*k2);
  k4 = rhs(t(k) + h, y(:,k) + h*k3);
  y(:,k+1) = y(:,k) + h/6*(k1 + 2*k2 + 2*k3 + k4);
end
printf("%5.2f %9.5f %9.5f\n", [t(1:20:end); y(:,1:20:end)]);
