% Linear algebra. Sums and eliminations go in the textbook order, column by column, as those of
% the reference BLAS and LAPACK do, so that they round alike.

% __joint_form is the structure of a sum or a product.
function form = __joint_form(a, b)
  form = 0;
  if __form(a) >= 3 && __form(b) >= 3 && max(__form(a), __form(b)) < 5
    form = max(__form(a), __form(b));
  end
end

function r = mtimes(a, b)
  if isscalar(a) || isscalar(b)
    form = __form(a) * !isscalar(a) + __form(b) * !isscalar(b);
    r = __shaped(__zip(@times, 1, a, b, 'operator *'), form);
  elseif columns(a) != rows(b)
    __mismatch('operator *', rows(a), columns(a), rows(b), columns(b));
  else
    r = __shaped(__product(__dense(a), __dense(b)), __joint_form(a, b));
  end
end

function r = __dense(a)
  if __class(a) == 1 && !__unboxed(a)
    r = __as_matrix(a);
  else
    r = __converted(1, __data(a));
  end
end

function r = __product(a, b)
  [m, len] = size(a);
  r = __zeros(1, m, columns(b));
  for j = 0:columns(b) - 1
    if __form(a) == 3
      for i = 1:min(m, len)
        __put(r, i + j * m, __get(a, i + (i - 1) * m) * __get(b, i + j * len));
      end
    elseif __form(b) == 3
      for i = 1:m * (j < len)
        __put(r, i + j * m, __get(a, i + j * m) * __get(b, 1 + j + j * len));
      end
    elseif m == 1
      total = 0.0;
      for k = 1:len
        total += __get(a, k) * __get(b, k + j * len);
      end
      __put(r, j + 1, total);
    else
      for k = 0:len - 1
        x = __get(b, 1 + k + j * len);
        shift = (k - j) * m;
        for i = j * m + 1:j * m + m
          __put(r, i, __get(r, i) + x * __get(a, i + shift));
        end
      end
    end
  end
end

function r = mpower(a, b)
  if isscalar(a) && isscalar(b)
    r = __real_pow(__get(__data(a), 1), __get(__data(b), 1));
  elseif !issquare(a) || !issquare(b) || !isscalar(a) && !isscalar(b)
    __raise('for x^y, only square matrix arguments are permitted and one argument must be scalar.  Use .^ for elementwise power.');
  else
    r = __matrix_power(__dense(a), b);
  end
end

function r = __matrix_power(a, b)
  if !isscalar(b) || !(__get(b, 1) >= 0 && __get(b, 1) == floor(__get(b, 1)))
    __raise('a matrix power is supported only for an exponent that is a non-negative integer');
  end
  n = __natural(__get(b, 1), 'mpower') - 1;
  r = a;
  if n < 0
    r = eye(rows(a));
  end
  while n > 0
    if bitand(n, 1) == 1
      r = __product(r, a);
    end
    n = __shr(n, 1);
    if n > 0
      a = __shaped(__product(a, a), __form(a));
    end
    r = __shaped(r, __form(a));
  end
end

function r = dot(a, b)
  if isvector(a) && isvector(b) && numel(a) == numel(b)
    r = 0.0;
    for k = 1:numel(a)
      r += __get(a, k) * __get(b, k);
    end
  elseif isequal(size(a), size(b))
    __raise('dot: only vectors are supported');
  else
    __raise('dot: sizes of X and Y must match');
  end
end

function r = cross(a, b)
  if numel(a) != 3 || numel(b) != 3
    __raise('cross: only vectors of three elements are supported');
  end
  r = [a(2) * b(3) - a(3) * b(2), a(3) * b(1) - a(1) * b(3), a(1) * b(2) - a(2) * b(1)];
  if rows(a) == 3 && rows(b) == 3
    r = r.';
  end
end

function r = trace(a)
  if !issquare(a)
    __raise('trace: only valid on square matrix');
  end
  r = 0.0;
  for k = 1:rows(a)
    r += __get(a, k + (k - 1) * rows(a));
  end
end

% __length2 scales by the largest element so far, so that it cannot overflow.
function r = __length2(a)
  scale = 0.0;
  total = 1.0;
  for k = 1:numel(a)
    x = abs(__get(a, k));
    if x == scale
      total += 1;
    elseif x > scale
      total = total * (scale / x) ^ 2 + 1;
      scale = x;
    elseif x != 0
      total += (x / scale) ^ 2;
    end
  end
  r = scale * __sqrt(total);
end

% __largest_sum is the largest sum of magnitudes along a dimension, or NaN if one is.
function r = __largest_sum(a, dim)
  [~, runs, len, stride, gap] = __along(a, dim);
  r = 0.0;
  for j = 0:runs - 1
    total = 0.0;
    for i = 0:len - 1
      total += abs(__get(a, 1 + j * gap + i * stride));
    end
    if total > r || isnan(total)
      r = total;
    end
  end
end

function r = norm(a, p)
  a = __doubles(a, 'norm');
  if nargin == 1
    p = 2.0;
  end
  if isempty(a) || strcmp(p, 'fro') || isvector(a) && isequal(p, 2.0)
    r = __length2(a);
  elseif isequal(p, 1.0)
    r = __largest_sum(a, 1 + (rows(a) == 1));
  elseif isequal(p, Inf) || strcmp(p, 'inf') || strcmp(p, 'Inf')
    r = __largest_sum(a, 2 - (rows(a) == 1));
  else
    __raise('norm: only the norms 1, Inf and "fro", and 2 for a vector, are supported');
  end
end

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

% __cholesky leaves the factor in the lower triangle.
function [a, ok] = __cholesky(a)
  a = __own(a);
  n = rows(a);
  ok = true;
  for k = 1:n
    if !(a(k, k) > 0)
      ok = false;
      return
    end
    a(k, k) = __sqrt(a(k, k));
    __scale_column(a, k, 1 / a(k, k), k + 1, n);
    for j = k + 1:n
      __subtract_column(a, j, a(j, k), a, k, j, n);
    end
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

% __substitute solves in place with the lower or the upper triangle of a.
function b = __substitute(a, b, is_lower, has_diagonal)
  n = columns(a);
  for j = 1:columns(b)
    for step = 1:n
      k = n + 1 - step + is_lower * (2 * step - n - 1);
      if b(k, j) != 0
        if has_diagonal
          b(k, j) /= a(k, k);
        end
        __subtract_column(b, j, b(k, j), a, k, 1 + is_lower * k, k - 1 + is_lower * (n - k + 1));
      end
    end
  end
end

function b = __solve_square(a, b)
  kind = __structure(a);
  if kind == 1 || kind == 2
    b = __substitute(a, b, kind == 2, true);
    return
  elseif kind == 3
    [factor, ok] = __cholesky(a);
    if ok
      b = __substitute(factor, b, true, true);
      for j = 1:columns(b)
        for i = rows(a):-1:1
          x = b(i, j);
          for k = i + 1:rows(a)
            x -= factor(k, i) * b(k, j);
          end
          b(i, j) = x / factor(i, i);
        end
      end
      return
    end
  end
  [factor, order] = __lu(a);
  b = __substitute(factor, __substitute(factor, b(order, :), true, false), false, true);
end

function __check_condition(estimate)
  if !(estimate < 1e15)
    __raise('a matrix that is singular, or nearly so, is not supported');
  end
end

% __least_squares reflects a to a triangle, by Householder's method.
function x = __least_squares(a, b)
  [m, n] = size(a);
  if m < n
    __raise('a system with fewer equations than unknowns is not supported');
  end
  a = [a, b];
  for k = 1:n
    v = a(k:m, k);
    v(1) += __copysign(__length2(v), v(1));
    a(k:m, k:end) -= v * ((v.' * a(k:m, k:end)) * (2 / dot(v, v)));
  end
  x = __solve(triu(a(1:n, 1:n)), a(1:n, n + 1:end));
end

% __solve also solves for a vector of alternating signs, which shows how large the inverse is.
function x = __solve(a, b)
  n = rows(a);
  x = __resize(__own(b), n, columns(b) + 1);
  for i = 1:n
    x(i, end) = (1 - 2 * rem(i, 2)) * (1 + i / n) / n;
  end
  x = __solve_square(a, x);
  if __form(a) != 3 || !all(diag(a))
    __check_condition(__largest_sum(a, 1) * __largest_sum(x(:, end), 1));
  end
  x = x(:, 1:end - 1);
end

function r = mldivide(a, b)
  if isscalar(a)
    r = mrdivide(b, __scalar(a));
  elseif rows(a) != rows(b)
    __mismatch('operator \', rows(a), columns(a), rows(b), columns(b));
  elseif issquare(a)
    r = __shaped(__solve(__dense(a), __dense(b)), __joint_form(a, b));
  else
    r = __least_squares(__dense(a), __dense(b));
  end
end

function r = mrdivide(a, b)
  if isscalar(b)
    r = __shaped(__zip(@rdivide, 1, a, b, 'operator /'), __form(a));
  elseif columns(a) != columns(b)
    __mismatch('operator /', rows(a), columns(a), rows(b), columns(b));
  else
    r = (__dense(b).' \ __dense(a).').';
  end
end

function a = __invert_upper(a)
  for j = 1:rows(a)
    a(j, j) = 1 / a(j, j);
    for k = 1:j - 1
      x = a(k, j);
      __subtract_column(a, j, -x, a, k, 1, k - 1);
      a(k, j) = x * a(k, k);
    end
    __scale_column(a, j, -a(j, j), 1, j - 1);
  end
end

function r = inv(a)
  if !issquare(a)
    __raise('inverse: A must be a square matrix');
  end
  a = __dense(__doubles(a, 'inv'));
  n = rows(a);
  kind = __structure(a);
  ok = false;
  if kind == 3
    [factor, ok] = __cholesky(a);
  end
  if kind == 1
    r = __invert_upper(__own(a));
  elseif kind == 2
    r = __invert_upper(__own(a.')).';
  elseif ok
    r = __invert_upper(triu(factor.'));
    r = r * r.';
  else
    [factor, order] = __lu(a);
    x = __invert_upper(triu(factor));
    for j = n - 1:-1:1
      for k = j + 1:n
        __subtract_column(x, j, factor(k, j), x, k, 1, n);
      end
    end
    r = x;
    r(:, order) = x;
  end
  __check_condition(__largest_sum(a, 1) * __largest_sum(r, 1));
  r = __shaped(r, __form(a));
end

function r = det(a)
  if !issquare(a)
    __raise('det: A must be a square matrix');
  end
  a = __dense(__doubles(a, 'det'));
  kind = __structure(a);
  ok = false;
  r = 1.0;
  factor = a;
  if kind == 3
    [factor, ok] = __cholesky(a);
  end
  if !ok && kind != 1 && kind != 2
    [factor, ~, r] = __lu(a);
  end
  for k = 1:rows(a)
    r *= factor(k, k);
  end
  if ok
    r *= r;
  end
end

function p = polyfit(x, y, n)
  if numel(x) != numel(y)
    __raise('polyfit: X and Y must have the same number of points');
  end
  p = __least_squares(__dense(x(:) .^ (__scalar(n):-1:0)), __dense(y(:))).';
end
