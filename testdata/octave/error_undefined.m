for k = 1:0
  total = k;
end
k
disp(total)
