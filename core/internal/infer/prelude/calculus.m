% Differences, integrals, interpolation, polynomials and filters.

function r = diff(a, order, dim)
  times = 1;
  if nargin > 1 && !isempty(order)
    times = __natural(__scalar(order), 'diff');
  end
  dim = __first_long(__numbers(a, 'diff'), __given(dim));
  if numel(a) <= 1 && nargin < 3 && times == 1 && __class(a) == 1 && issquare(a)
    r = [];
  elseif isempty(a) && !isvector(a) || size(a, dim) <= times && (times > 1 || isscalar(a)) || times == 0
    __raise('diff: an order of 0, or one that leaves nothing, is not supported');
  else
    r = __differences(a, __choice(nargin < 3 && rows(a) == 1, 2, dim));
    for k = 2:times
      r = __differences(r, dim);
    end
  end
end

function r = __differences(a, dim)
  n = size(a, dim);
  r = __own(__slices(a, dim, 2:n) - __slices(a, dim, 1:n - 1));
end

function r = trapz(x, y, dim), r = __trapezoids(@sum, x, __given(y), __given(dim)); end

function r = cumtrapz(x, y, dim)
  [r, dim] = __trapezoids(@cumsum, x, __given(y), __given(dim));
  r = cat(dim, zeros(size(sum(r, dim))), r);
end

% __trapezoids adds up areas. Without y, x has the heights; if only y is a scalar, it is the dimension.
function [r, dim] = __trapezoids(add, x, y, dim)
  if !__defined(y)
    [r, dim] = __areas(add, 1.0, x, dim);
  elseif !__defined(dim) && isscalar(y) && !isscalar(x)
    [r, dim] = __areas(add, 1.0, x, y);
  else
    [r, dim] = __areas(add, x, y, dim);
  end
end

function [r, dim] = __areas(add, x, y, given)
  dim = __first_long(__doubles(y, 'trapz'), given);
  n = size(y, dim);
  if isempty(y)
    __raise('trapz: an empty matrix is not supported');
  end
  heights = __slices(y, dim, 2:n) + __slices(y, dim, 1:n - 1);
  if isscalar(x)
    r = x * 0.5 * add(heights, dim);
  elseif numel(__vector(x, 'trapz')) == n
    r = 0.5 * add(reshape(__differences(x(:), 1), __choice(dim == 1, [n - 1, 1], [1, n - 1])) .* heights, dim);
  else
    __raise('trapz: length of X and length of Y along DIM must match');
  end
end

function [across, down] = gradient(a, first, second)
  if nargin < 2
    first = 1.0;
  end
  if nargin < 3
    second = first;
  end
  if !isvector(a)
    across = __slopes(a.', __scalar(first)).';
    down = __slopes(a, __scalar(second));
  elseif nargin < 3
    across = reshape(__slopes(a(:), first), size(a));
  end
end

% __slopes differentiates columns, given the spacing of their points or the points themselves.
function r = __slopes(a, spacing)
  n = rows(__doubles(a, 'gradient'));
  if n < 2 || !isscalar(spacing) && numel(spacing) != n
    __raise('gradient: only two points or more, with one spacing or a place for each, are supported');
  elseif isscalar(spacing)
    h = spacing * ones(n - 1, 1);
  else
    h = diff(spacing(:));
  end
  inner = (a(3:n, :) - a(1:n - 2, :)) ./ (h(1:n - 2, 1) + h(2:n - 1, 1));
  r = [(a(2, :) - a(1, :)) / h(1); inner; a(n, :) / h(n - 1) - a(n - 1, :) / h(n - 1)];
end

function r = interp1(x, y, at, method, outside)
  if nargin == 4 && strcmp(method, 'extrap')
    outside = method;
  elseif nargin > 3 && !strcmp(method, 'linear')
    __raise('interp1: only linear interpolation is supported');
  end
  n = numel(__vector(x, 'interp1'));
  if n < 2 || numel(__vector(y, 'interp1')) != n || !all(diff(x) > 0)
    __raise('interp1: only vectors of one length, with X increasing, are supported');
  end
  beyond = __given(outside);
  r = __own(__doubles(at, 'interp1'));
  for k = 1:numel(r)
    t = __get(r, k);
    i = min(max(__last_at_most(x, t), 1), n - 1);
    if t >= __get(x, 1) && t <= __get(x, n) || __defined(beyond) && strcmp(beyond, 'extrap')
      slope = (__get(y, i + 1) - __get(y, i)) / (__get(x, i + 1) - __get(x, i));
      __put(r, k, slope * (t - __get(x, i)) + __get(y, i));
    elseif __defined(beyond)
      __put(r, k, __scalar(__doubles(beyond, 'interp1')));
    else
      __raise('interp1: a point outside the table gives NA, which is not supported');
    end
  end
  r = __simple(r);
end

function y = polyval(p, x)
  p = __vector(p, 'polyval');
  y = __map(@(t) __horner(p, t), 1, __doubles(x, 'polyval'));
end

function y = __horner(p, x)
  y = __get(p, 1);
  for k = 2:numel(p)
    y = y * x + __get(p, k);
  end
end

function r = polyder(p)
  n = numel(__vector(p, 'polyder')) - 1;
  if n == 0
    r = zeros(1, 1);
  else
    r = p(1:n)(:).' .* (n:-1:1);
  end
end

function r = polyint(p, constant)
  if nargin == 1
    constant = 0.0;
  end
  r = [__vector(p, 'polyint')(:).' ./ (numel(p):-1:1), __scalar(constant)];
end

function p = polyfit(x, y, degree)
  n = __natural(__scalar(__doubles(degree, 'polyfit')), 'polyfit') + 1;
  if numel(x) != numel(y)
    __raise('polyfit: X and Y must have the same number of points');
  end
  p = __least_squares(__dense(vander(x(:), n)), __dense(y(:))).';
end

function r = conv(a, b, shape)
  is_full = nargin == 2 || strcmp(shape, 'full');
  r = __convolution(__vector(a, 'conv')(:), __vector(b, 'conv')(:), __given(shape));
  if __choice(is_full && numel(a) <= numel(b), isrow(b), isrow(a))
    r = r.';
  end
end

function r = conv2(a, b, shape), r = __convolution(a, b, __given(shape)); end

function r = __convolution(a, b, shape)
  [m, n] = size(__numbers(a, 'conv2'));
  [p, q] = size(__numbers(b, 'conv2'));
  if isempty(a) || isempty(b)
    __raise('conv2: an empty matrix is not supported');
  end
  r = __zeros(1, m + p - 1, n + q - 1);
  for j = 0:n - 1
    for l = 0:q - 1
      for k = 0:p - 1
        to = k + (j + l) * rows(r);
        for i = 1:m
          __put(r, to + i, __get(r, to + i) + __get(b, 1 + k + l * p) * __get(a, i + j * m));
        end
      end
    end
  end
  if !__defined(shape) || strcmp(shape, 'full')
  elseif strcmp(shape, 'same')
    r = r(__div(p, 2) + (1:m), __div(q, 2) + (1:n));
  elseif strcmp(shape, 'valid')
    r = r(p:m, q:n);
  else
    __raise('conv2: SHAPE type must be "full", "same", or "valid"');
  end
end

% filter is in transposed direct form II.
function y = filter(b, a, x)
  n = max(numel(__vector(b, 'filter')), numel(__vector(a, 'filter')));
  if a(1) == 0
    __raise('filter: a(1) must be nonzero');
  end
  b = [b(:); zeros(n - numel(b), 1)] / a(1);
  a = [a(:); zeros(n - numel(a), 1)] / a(1);
  [~, runs, len, stride, gap] = __along(x, __nothing());
  y = __converted(1, __numbers(x, 'filter'));
  for j = 0:runs - 1
    state = __zeros(1, 1, n);
    for k = 1 + j * gap:stride:1 + j * gap + (len - 1) * stride
      [in, out] = deal(__get(y, k), __get(state, 1) + __get(b, 1) * __get(y, k));
      for i = 2:n
        __put(state, i - 1, __get(state, i) - __get(a, i) * out + __get(b, i) * in);
      end
      __put(y, k, out);
    end
  end
end
