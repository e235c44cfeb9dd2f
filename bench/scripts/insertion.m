repeats = 1;
n = 2500;
for r = 1:repeats
  v = zeros(1, n);
  seed = r;
  for i = 1:n
    seed = mod(16807 * seed, 2147483647);
    v(i) = seed;
  end
  for i = 2:n
    x = v(i);
    j = i - 1;
    while j >= 1 && v(j) > x
      v(j+1) = v(j);
      j = j - 1;
    end
    v(j+1) = x;
  end
  printf("%d\n", v(n/2));
end
