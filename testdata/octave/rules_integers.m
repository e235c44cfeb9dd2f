% Primes, divisors and numerals.
factor(360), factor(1), factor(0), factor(97), factor(600851475143), primes(30), primes(1), primes(2)
primes(0), numel(primes(1e6)), primes(10.5), isprime(-7), isprime(0:10), lcm(4, 6), lcm(0, 0)
gcd([12 18], 6), nchoosek(5, 2), bitand(true, 3), bitxor([1 2], 3)
dec2bin(10), dec2bin(0), dec2bin(5, 8), dec2bin([1 2 5]), dec2hex(255), dec2base(100, 3), bin2dec('1010')
hex2dec('ff'), base2dec('zz', 36), dec2bin(7) - '0', dec2bin(2^40)
lcm(-4, 6), class(isprime([]))
