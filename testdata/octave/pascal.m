row = 1;
for n = 1:6
  disp([blanks(12 - 2*n), sprintf('%4d', row)]);
  row = [row 0] + [0 row];
end
