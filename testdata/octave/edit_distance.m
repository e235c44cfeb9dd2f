a = 'kitten'; b = 'sitting';
D(1:length(a)+1, 1) = 0:length(a);
D(1, 1:length(b)+1) = 0:length(b);
for i = 1:length(a)
  for j = 1:length(b)
    D(i+1,j+1) = min([D(i,j+1) + 1, D(i+1,j) + 1, D(i,j) + (a(i) ~= b(j))]);
  end
end
fprintf('%s -> %s: %d edits\n', a, b, D(end,end));
