% Factorizations, and what is computed from them. They follow LAPACK's order of operations, so that
% they round alike; the singular values do not.

% __subtract_column takes x times a column of a from a column of b, in the rows from first to last.
function __subtract_column(b, j, x, a, k, first, last)
  to = (j - 1) * rows(b);
  from = (k - 1) * rows(a);
  for i = first:last
    __put(b, to + i, __get(b, to + i) - x * __get(a, from + i));
  end
end

function __scale_column(a, j, x, first, last)
  for i = (j - 1) * rows(a) + first:(j - 1) * rows(a) + last
    __put(a, i, __get(a, i) * x);
  end
end

function __swap_columns(a, j, k)
  for i = 1:rows(a)
    [p, q] = deal(i + (j - 1) * rows(a), i + (k - 1) * rows(a));
    x = __get(a, p);
    __put(a, p, __get(a, q));
    __put(a, q, x);
  end
end

% __structure is 1 for an upper triangular matrix, 2 for a lower one, 3 for one that may be positive definite, else 0.
function kind = __structure(a)
  n = rows(a);
  upper = true;
  lower = true;
  definite = true;
  for j = 1:n
    d = a(j, j);
    upper &= d != 0;
    lower &= d != 0;
    definite &= d > 0;
    for i = 1:j - 1
      upper &= a(j, i) == 0;
      lower &= a(i, j) == 0;
      definite &= a(i, j) == a(j, i) && a(i, j) * a(i, j) < a(i, i) * d;
    end
  end
  kind = upper + 2 * (lower && !upper) + 3 * (definite && !upper);
end

% __cholesky leaves the factor in the lower triangle, or says at which column it failed.
function [a, failed] = __cholesky(a)
  a = __own(a);
  n = rows(a);
  failed = 0;
  for k = 1:n
    if !(a(k, k) > 0)
      failed = k;
      return
    end
    a(k, k) = __sqrt(a(k, k));
    __scale_column(a, k, 1 / a(k, k), k + 1, n);
    for j = k + 1:n
      __subtract_column(a, j, a(j, k), a, k, j, n);
    end
  end
end

% __cholesky_upper works in place on the rows and columns from first to last, by halves.
function failed = __cholesky_upper(a, first, last)
  if first == last
    failed = first * !(a(first, first) > 0);
    __put(a, first + (first - 1) * rows(a), __sqrt(a(first, first)));
    return
  end
  middle = first + __div(last - first + 1, 2);
  failed = __cholesky_upper(a, first, middle - 1);
  if !failed
    for j = middle:last
      for i = first:middle - 1
        x = a(i, j);
        for k = first:i - 1
          x -= a(k, i) * a(k, j);
        end
        __put(a, i + (j - 1) * rows(a), x / a(i, i));
      end
      for i = middle:j
        x = 0.0;
        for k = first:middle - 1
          x += a(k, i) * a(k, j);
        end
        __put(a, i + (j - 1) * rows(a), a(i, j) - x);
      end
    end
    failed = __cholesky_upper(a, middle, last);
  end
end

% __lu eliminates with partial pivoting. Row k of the factors is row order(k) of the matrix.
function [a, order, parity] = __lu(a)
  a = __own(a);
  n = rows(a);
  order = __own(1:n);
  parity = 1.0;
  for k = 1:n
    p = k;
    for i = k + 1:n
      if abs(a(i, k)) > abs(a(p, k))
        p = i;
      end
    end
    if p != k
      for j = 1:n
        [a(k, j), a(p, j)] = deal(a(p, j), a(k, j));
      end
      [order(k), order(p)] = deal(order(p), order(k));
      parity = -parity;
    end
    if a(k, k) != 0
      __scale_column(a, k, 1 / a(k, k), k + 1, n);
    end
    for j = k + 1:n
      __subtract_column(a, j, a(k, j), a, k, k + 1, n);
    end
  end
end

function [r, failed] = chol(a, triangle)
  if !issquare(__doubles(a, 'chol')) || isempty(a) || nargin == 2 && !strcmp(triangle, 'lower')
    __raise('chol: only a square matrix, and the option "lower", are supported');
  end
  if nargin == 1
    r = __converted(1, a);
    failed = __cholesky_upper(r, 1, rows(r));
    r = triu(r);
  else
    [r, failed] = __cholesky(__dense(a));
    r = tril(r);
  end
  if failed && nargout < 2
    __throw('', 'chol: input matrix must be positive definite');
  end
  n = __choice(failed > 0, failed - 1, rows(a));
  r = r(1:n, 1:n);
end

function [l, u, p] = lu(a)
  if !issquare(__doubles(a, 'lu')) || numel(a) < 2
    __raise('lu: only a square matrix is supported');
  end
  [l, order] = __lu(__dense(a));
  if nargout >= 2
    [l, u] = deal(tril(l, -1) + full(eye(rows(a))), triu(l));
    p = full(eye(rows(a)))(order, :);
    __set_field(p, 0, 8 + 6);
  end
  if nargout == 2
    l(order, :) = l;
  end
end

% __column_length is that of column j from row k down.
function r = __column_length(a, j, k)
  [r, is_zero] = deal(0.0, true);
  for i = (j - 1) * rows(a) + k:j * rows(a)
    r += __get(a, i) ^ 2;
    is_zero &= __get(a, i) == 0;
  end
  if r > 1e290 || r < 1e-290 && !is_zero
    __raise('a matrix with elements this large or small is not supported');
  end
  r = __sqrt(r);
end

function r = __pythagoras(x, y)
  [large, small] = deal(max(abs(x), abs(y)), min(abs(x), abs(y)));
  r = __choice(small == 0, large, large * __sqrt(1 + (small / large) ^ 2));
end

% __reflector finds the reflection that clears column k below the diagonal, and stores it there.
function tau = __reflector(a, k)
  [tau, first, rest] = deal(0.0, a(k, k), __column_length(a, k, k + 1));
  if rest != 0
    beta = -__copysign(__pythagoras(first, rest), first);
    tau = (beta - first) / beta;
    __scale_column(a, k, 1 / (first - beta), k + 1, rows(a));
    __put(a, k + (k - 1) * rows(a), beta);
  end
end

% __reflect applies the reflection that column k of v holds below its diagonal to the columns of a from first on.
function __reflect(a, first, v, k, tau)
  for j = first:columns(a) * (tau != 0)
    w = a(k, j);
    for i = k + 1:rows(a)
      w += a(i, j) * v(i, k);
    end
    __put(a, k + (j - 1) * rows(a), a(k, j) - tau * w);
    __subtract_column(a, j, tau * w, v, k, k + 1, rows(a));
  end
end

% __qr is Householder's method. q gets so many columns, and column k of r belongs to column order(k) of a.
function [q, r, order] = __qr(a, width, pivots)
  a = __own(a);
  [m, n] = size(a);
  order = __own(1:n);
  taus = __zeros(1, 1, min(m, n));
  for k = 1:min(m, n)
    if pivots
      p = k;
      for j = k + 1:n
        p = __choice(__column_length(a, j, k) > __column_length(a, p, k), j, p);
      end
      __swap_columns(a, k, p);
      __swap_columns(order, k, p);
    end
    __put(taus, k, __reflector(a, k));
    __reflect(a, k + 1, a, k, taus(k));
  end
  q = __zeros(1, m, width);
  for k = 1:width
    __put(q, k + (k - 1) * m, 1);
  end
  for k = min(m, n):-1:1
    __reflect(q, k, a, k, taus(k));
  end
  r = triu(a(1:width, :));
end

function [q, r] = qr(a, economy)
  if nargout < 2 || isempty(__doubles(a, 'qr')) || nargin == 2 && !isequal(economy, 0.0)
    __raise('qr: only [Q, R] = qr(A) and qr(A, 0) are supported');
  end
  [q, r] = __qr(__dense(a), __choice(nargin == 2, min(rows(a), columns(a)), rows(a)), false);
end

function x = __least_squares(a, b)
  if rows(a) < columns(a)
    __raise('a system with fewer equations than unknowns is not supported');
  end
  [q, r, order] = __qr(a, columns(a), true);
  x = __own(__solve(r, __product(q.', b)));
  pivoted = __own(x);
  for j = 0:columns(x) - 1
    for i = 1:rows(x)
      __put(x, __at(order, i) + j * rows(x), __get(pivoted, i + j * rows(x)));
    end
  end
end

% __unless_noise refuses a least-squares solution in which an element is only rounding error. Octave
% solves by the singular values, so its errors are not these.
function x = __unless_noise(x, a, b)
  for j = 1:columns(x)
    noise = 1e-10 * __column_length(b, j, 1);
    for i = 1:rows(x)
      if abs(x(i, j)) * __column_length(a, i, 1) < noise
        __raise('a least-squares solution with an element that is only rounding error is not supported');
      end
    end
  end
end

% __singular_values rotates pairs of columns until all are orthogonal, by Jacobi's method. Their lengths are then the values.
function r = __singular_values(given)
  a = __converted(1, given);
  if rows(a) < columns(a)
    a = __own(a.');
  end
  if !all(isfinite(a(:)))
    __raise('the singular values of a matrix with Inf or NaN are not supported');
  end
  negligible = (1e-20 * __length(a, 2)) ^ 2;
  for sweep = 1:60
    settled = true;
    for p = 1:columns(a)
      for q = p + 1:columns(a)
        [pp, qq, pq] = deal(0.0, 0.0, 0.0);
        for i = 1:rows(a)
          [pp, qq, pq] = deal(pp + a(i, p) ^ 2, qq + a(i, q) ^ 2, pq + a(i, p) * a(i, q));
        end
        if abs(pq) > eps * __sqrt(pp) * __sqrt(qq) && min(pp, qq) > negligible
          settled = false;
          angle = __atan(2 * pq / (pp - qq)) / 2;
          [c, s] = deal(__cos(angle), __sin(angle));
          for i = 1:rows(a)
            [a(i, p), a(i, q)] = deal(c * a(i, p) + s * a(i, q), c * a(i, q) - s * a(i, p));
          end
        end
      end
    end
    if settled
      break
    end
  end
  r = __new(1, columns(a), 1);
  for j = 1:columns(a)
    r(j) = __column_length(a, j, 1);
  end
end

% __unless_borderline refuses a result that rounding may or may not make an integer, since that changes how it is shown.
function x = __unless_borderline(x, a)
  if abs(x - round(x)) < 1e-13 * x && x < 1e9 && nnz(a) > nnz(diag(a))
    __raise('a norm or condition number that is within rounding of an integer is not supported');
  end
end

function r = cond(a, p)
  if nargin == 2 && !isequal(p, 2.0)
    r = norm(a, p) * norm(inv(a), p);
  else
    values = __singular_values(__doubles(a, 'cond'));
    r = __scalar(max(values) / min(values));
    if !(r < 1e10)
      __raise('cond: a condition number above 1e10 is not supported');
    end
    r = __unless_borderline(r, a);
  end
end

function r = rank(a)
  values = __singular_values(__doubles(a, 'rank'));
  tolerance = length(a) * max([values; 0]) * eps;
  if any(values > tolerance / 2 & values < tolerance * 4)
    __raise('rank: a rank that depends on rounding is not supported');
  end
  r = nnz(values > tolerance);
end
