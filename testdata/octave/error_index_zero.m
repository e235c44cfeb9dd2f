v = 1:5; v(2) = 7
for i = 0:4
  v(i) = i;
end
