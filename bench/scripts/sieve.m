repeats = 1;
for r = 1:repeats
  n = 2000000 + r;
  is_prime = true(1, n);
  is_prime(1) = false;
  for i = 2:floor(sqrt(n))
    if is_prime(i)
      for j = i*i:i:n
        is_prime(j) = false;
      end
    end
  end
  twins = 0;
  for k = 3:2:n-2
    if is_prime(k) && is_prime(k+2), twins += 1; end
  end
  printf("%d %d\n", sum(is_prime), twins);
end
