s = [1 1 1]; dt = 0.005;
for k = 1:400
  x = s(1); y = s(2); z = s(3);
  s += dt * [10*(y - x), x*(28 - z) - y, x*y - 8/3*z];
end
format long
s(1)
s(2:3)
