% Functions of integers, which are exact below 2^53.

function n = __natural(x, name)
  if !(x >= 0 && x < 9007199254740992.0 && x == floor(x))
    __fail('%s: only integers from 0 to 2^53 - 1 are supported', name);
  end
  n = __int(x);
end

% __pairwise is __zip for functions that take only doubles, and do not broadcast.
function r = __pairwise(f, a, b, name)
  if !isscalar(a) && !isscalar(b) && !size_equal(a, b)
    __fail('%s: the arguments must have one size, or be scalars', name);
  end
  r = __zip(f, 1, __doubles(a, name), __doubles(b, name), name);
end

function r = __bitwise(f, a, b, name)
  if __class(a, b) == 0
    __fail('%s: two logical arguments are not supported', name);
  end
  r = __pairwise(@(x, y) __real(f(__natural(x, 'a bitwise function'), __natural(y, 'a bitwise function'))), +__numbers(a, name), +__numbers(b, name), name);
end

function r = bitand(a, b), r = __bitwise(@(p, q) bitand(p, q), a, b, 'bitand'); end
function r = bitor(a, b), r = __bitwise(@(p, q) bitor(p, q), a, b, 'bitor'); end
function r = bitxor(a, b), r = __bitwise(@(p, q) bitxor(p, q), a, b, 'bitxor'); end
function r = bitshift(a, n), r = __pairwise(@__shifted, a, n, 'bitshift'); end

function r = __shifted(x, by)
  bits = __natural(x, 'bitshift');
  n = __natural(abs(by), 'bitshift');
  if n > 53
    r = 0.0;
  elseif by < 0
    r = __real(__shr(bits, n));
  else
    r = __real(__shr(__shl(__shl(bits, n), 11), 11));
  end
end

function r = gcd(a, b), r = __pairwise(@__gcd, a, b, 'gcd'); end
function r = lcm(a, b), r = __pairwise(@(x, y) x * (y / max(1.0, __gcd(x, y))), a, b, 'lcm'); end

function r = __gcd(x, y)
  p = __natural(abs(x), 'gcd');
  q = __natural(abs(y), 'gcd');
  while q != 0
    [p, q] = deal(q, rem(p, q));
  end
  r = __real(p);
end

function r = isprime(a)
  if isempty(a)
    r = __own(a);
  else
    r = __map(@__isprime, 0, __doubles(a, 'isprime'));
  end
end

function r = __isprime(x)
  n = __natural(abs(x), 'isprime');
  r = n >= 2 && __least_factor(n, 2) == n;
end

% __least_factor tries the divisors from d on.
function d = __least_factor(n, d)
  while d * d <= n
    if rem(n, d) == 0
      return
    end
    d += 1 + (d > 2);
  end
  d = n;
end

function r = factor(q)
  n = __natural(__scalar(__doubles(q, 'factor')), 'factor');
  r = __new(1, 1, 0);
  d = 2;
  do
    d = __least_factor(n, d);
    r(end + 1) = d;
    n = __div(n, max(d, 1));
  until n <= 1
end

function r = primes(limit)
  n = __dimension(floor(__doubles(limit, 'primes')));
  sieve = __new(0, 1, max(n, 2));
  __fill(sieve, 0, 0, 2);
  __fill(sieve, 1, 1, max(n - 1, 0));
  for p = 2:__int(__sqrt(n))
    for k = p * p:p:n * __byte(sieve, p)
      __put(sieve, k, 0);
    end
  end
  r = __nonzero(sieve);
end

function r = nchoosek(n, k)
  n = __natural(__scalar(__doubles(n, 'nchoosek')), 'nchoosek');
  k = __natural(__scalar(k), 'nchoosek');
  if k > n
    __raise('nchoosek: N must be a non-negative integer >= K');
  end
  r = 1.0;
  for i = 1:min(k, n - k)
    common = __gcd(r, __real(i));
    r = r / common * ((n - i + 1) / (i / common));
    __natural(r, 'nchoosek');
  end
end

function r = dec2bin(a, least), r = __numerals(a, 2, __given(least)); end
function r = dec2base(a, base, least), r = __numerals(a, __base(base), __given(least)); end
function r = bin2dec(text), r = base2dec(text, 2.0); end
function r = hex2dec(text), r = base2dec(text, 16.0); end

% Octave lays single digits out in a row.
function r = dec2hex(a, least)
  r = __numerals(a, 16, __given(least));
  if columns(r) == 1
    r = __reshaped(r, 1, numel(r));
  end
end

function base = __base(given)
  base = __dimension(__doubles(given, 'a base'));
  if base < 2 || base > 36
    __raise('only the bases from 2 to 36 are supported');
  end
end

% __numerals writes each element on a row, with zeros ahead so that all are as long.
function r = __numerals(a, base, least)
  if isempty(__doubles(a, 'dec2base'))
    __raise('dec2base: an empty matrix is not supported');
  end
  width = 1;
  largest = __natural(__scalar(max(a(:))), 'dec2base');
  while largest >= base
    largest = __div(largest, base);
    width += 1;
  end
  if __defined(least)
    width = max(width, __natural(__scalar(least), 'dec2base'));
  end
  r = __new(2, numel(a), width);
  for i = 1:numel(a)
    n = __natural(__get(a, i), 'dec2base');
    for j = width - 1:-1:0
      __put(r, i + j * numel(a), __byte('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ', 1 + rem(n, base)));
      n = __div(n, base);
    end
  end
end

function r = base2dec(text, base)
  text = upper(__string(text, 'base2dec'));
  r = 0.0;
  for k = 1:max(1, numel(text))
    digit = __place(__peek_at(text, k), '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ') - 1;
    if digit < 0 || digit >= __base(base)
      __raise('base2dec: only a string of digits is supported');
    end
    r = __real(__natural(r * __base(base) + digit, 'base2dec'));
  end
end
