repeats = 1;
for r = 1:repeats
  n = 200; W = 10000;
  w = mod((1:n) * 37 + r, 91) + 5; v = mod((1:n) * 53, 97) + 1;
  best = zeros(1, W + 1);
  for i = 1:n
    for c = W:-1:w(i)
      t = best(c - w(i) + 1) + v(i);
      if t > best(c + 1), best(c + 1) = t; end
    end
  end
  printf("%d\n", best(end));
end
