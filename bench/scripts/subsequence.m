repeats = 1;
for r = 1:repeats
  n = 900; a = zeros(1, n); b = zeros(1, n);
  for i = 1:n, a(i) = mod(i * i + r, 7); b(i) = mod(3 * i + floor(i / 5), 7); end
  L = zeros(n + 1, n + 1);
  for i = 1:n
    for j = 1:n
      if a(i) == b(j)
        L(i+1, j+1) = L(i, j) + 1;
      else
        L(i+1, j+1) = max(L(i, j+1), L(i+1, j));
      end
    end
  end
  printf("%d\n", L(end, end));
end
