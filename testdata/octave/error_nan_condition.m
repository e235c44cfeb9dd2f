x = 0/0;
disp([x < 1, x >= 1, x == x, x != x])
if x
  disp("true")
end
