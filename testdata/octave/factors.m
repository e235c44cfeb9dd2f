n = 360360; factors = []; d = 2;
while n > 1
  if !mod(n, d)
    factors(end+1) = d;
    n /= d;
  else
    d++;
  end
end
disp(mat2str(factors))
unique(factors)
disp([gcd(84, 36), lcm(4, 6), isprime(91), nchoosek(10, 3)])
primes(20)
