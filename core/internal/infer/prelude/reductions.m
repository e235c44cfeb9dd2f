% Functions along a dimension. Where that is an argument, it may be missing.

% __along says how a is walked: in so many runs of a length, with a stride within a run and a gap
% between runs. By default the dimension is the first that is not 1.
function [dim, runs, len, stride, gap] = __along(a, given)
  dim = 1 + (rows(__data(a)) == 1 && columns(a) != 1);
  if __defined(given)
    dim = __dimension(__numbers(given, 'a dimension'));
    if dim != 1 && dim != 2
      __raise('only the dimensions 1 and 2 are supported');
    end
  end
  if dim == 1
    [runs, len, stride, gap] = deal(columns(a), rows(a), 1, rows(a));
  else
    [runs, len, stride, gap] = deal(rows(a), columns(a), rows(a), 1);
  end
end

function r = __per_run(CLASS, dim, runs, len)
  if dim == 1
    r = __new(CLASS, len, runs);
  else
    r = __new(CLASS, runs, len);
  end
end

function r = __fold(f, start, a, given)
  [dim, runs, len, stride, gap] = __along(a, given);
  if dim == 1 && rows(a) == 0 && columns(a) == 0
    runs = 1;
  end
  out = __per_run(__class(start), dim, runs, 1);
  for j = 0:runs - 1
    total = start;
    for i = 0:len - 1
      total = f(total, __get(a, 1 + j * gap + i * stride));
    end
    __put(out, j + 1, total);
  end
  r = __simple(out);
end

function r = sum(a, dim), r = __fold(@plus, 0.0, a, __given(dim)); end
function r = prod(a, dim), r = __fold(@times, 1.0, a, __given(dim)); end
function r = sumsq(a, dim), r = __fold(@(s, x) s + x * x, 0.0, a, __given(dim)); end
function r = any(a, dim), r = __fold(@(s, x) s | (abs(x) > 0), false, a, __given(dim)); end
function r = all(a, dim), r = __fold(@(s, x) s & (x != 0), true, a, __given(dim)); end
function r = nnz(a), r = numel(__nonzero(__data(a))); end

function r = __scan(f, a, given)
  [~, runs, len, stride, gap] = __along(a, given);
  r = __converted(1, a);
  for j = 0:runs - 1
    for i = 1:len - 1
      k = 1 + j * gap + i * stride;
      __put(r, k, f(__get(r, k - stride), __get(r, k)));
    end
  end
end

function r = cumsum(a, dim), r = __scan(@plus, __numbers(a, 'cumsum'), __given(dim)); end
function r = cumprod(a, dim), r = __scan(@times, __numbers(a, 'cumprod'), __given(dim)); end

% __best finds the first element of each run that no other beats. It passes over NaNs.
function [value, place] = __best(beats, a, given)
  [dim, runs, len, stride, gap] = __along(a, given);
  values = __per_run(__class(a), dim, runs, min(len, 1));
  places = __per_run(1, dim, runs, min(len, 1));
  for j = 0:numel(values) - 1
    best = __get(a, 1 + j * gap);
    at = 0;
    for i = 1:len - 1
      x = __get(a, 1 + j * gap + i * stride);
      if beats(x, best) || isnan(best) && !isnan(x)
        best = x;
        at = i;
      end
    end
    __put(values, j + 1, best);
    __put(places, j + 1, at + 1);
  end
  value = __simple(values);
  place = __simple(places);
end

function x = __picked(pick, is_decided, x, y)
  if !is_decided
    x = pick(x, y);
  end
end

function [value, place] = __extreme(pick, beats, name, a, b, dim)
  a = __numbers(a, name);
  if __defined(b) && !__defined(dim)
    % Of 0 and -0 it takes the one in the first matrix, or else the second scalar.
    keeps_first = !isscalar(a);
    value = __zip(@(x, y) __picked(pick, keeps_first && x == y, x, y), 1, a, __numbers(b, name), name);
    if __class(a, b) == 0
      value = value != 0;
    end
    place = __nothing();
  elseif __defined(b) && !isempty(b)
    __fail('%s: with a dimension, the second argument must be []', name);
  else
    [value, place] = __best(beats, a, dim);
  end
end

function [value, place] = max(a, b, dim)
  [value, at] = __extreme(@max, @gt, 'max', a, __given(b), __given(dim));
  if nargin != 2
    place = at;
  end
end

function [value, place] = min(a, b, dim)
  [value, at] = __extreme(@min, @lt, 'min', a, __given(b), __given(dim));
  if nargin != 2
    place = at;
  end
end

% __first_long is the dimension that the statistical functions take by default.
function dim = __first_long(a, given)
  if __defined(given)
    dim = __scalar(given);
  else
    dim = 1.0 + (rows(a) <= 1 && columns(a) > 1);
  end
end

function r = mean(a, dim)
  dim = __first_long(a, __given(dim));
  r = sum(__numbers(a, 'mean'), dim) / size(a, dim);
end

function r = var(a, weight, dim)
  dim = __first_long(a, __given(dim));
  n = size(a, dim);
  w = 0.0;
  if nargin > 1 && !isempty(weight)
    w = __scalar(weight);
  end
  if isempty(a) || w != 0 && w != 1
    __raise('var: an empty matrix, or weights other than 0 and 1, are not supported');
  end
  r = sumsq(a - mean(a, dim), dim) / max(1.0, n - 1 + w);
end

function r = std(a, weight, dim)
  if nargin == 3
    r = sqrt(var(a, weight, dim));
  elseif nargin == 2
    r = sqrt(var(a, weight));
  else
    r = sqrt(var(a));
  end
end

function r = median(a)
  if isempty(a)
    __raise('median: X cannot be an empty matrix');
  elseif rows(a) == 1
    a = a.';
  end
  s = sort(__doubles(a, 'median'));
  k = floor((rows(s) + 1) / 2);
  r = s(k, :);
  if rem(rows(s), 2) == 0
    r = (r + s(k + 1, :)) / 2.0;
  end
  r(isnan(s(end, :))) = NaN;
  r = __simple(r);
end

function r = diff(a)
  if numel(a) <= 1 && rows(a) == columns(a)
    r = [];
  elseif rows(a) == 1
    r = a(:, 2:end) - a(:, 1:end - 1);
  else
    r = a(2:end, :) - a(1:end - 1, :);
  end
end

function r = trapz(x, y)
  if !isvector(x) || nargin == 2 && (!isvector(y) || numel(x) != numel(y))
    __raise('trapz: only vectors of one length are supported');
  elseif nargin == 1
    r = 0.5 * sum(x(1:end - 1) + x(2:end));
  else
    x = x(:);
    y = y(:);
    r = 0.5 * sum((x(2:end) - x(1:end - 1)) .* (y(1:end - 1) + y(2:end)));
  end
end

% __ordered is a stable merge sort of the n positions in order. NaN is the largest value.
function order = __ordered(keys, order, descends)
  n = numel(order);
  spare = __new(1, 1, n);
  width = 1;
  while width < n
    k = 1;
    while k <= n
      p = k;
      middle = min(k + width, n + 1);
      q = middle;
      stop = min(middle + width, n + 1);
      while k < stop
        from_right = p == middle;
        if p < middle && q < stop
          x = __get(keys, __at(order, p));
          y = __get(keys, __at(order, q));
          if descends
            [x, y] = deal(y, x);
          end
          from_right = y < x || isnan(x) && !isnan(y);
        end
        __put(spare, k, __get(order, p + from_right * (q - p)));
        p += !from_right;
        q += from_right;
        k += 1;
      end
    end
    [order, spare] = deal(spare, order);
    width *= 2;
  end
end

function [sorted, places] = sort(a, dim, mode)
  if nargin == 2 && ischar(dim)
    [sorted, places] = __sort(a, __nothing(), dim);
  elseif nargin == 3
    [sorted, places] = __sort(a, dim, mode);
  else
    [sorted, places] = __sort(a, __given(dim), 'ascend');
  end
end

function [sorted, places] = __sort(a, given, mode)
  descends = strcmp(mode, 'descend');
  if !descends && !strcmp(mode, 'ascend')
    __raise('sort: MODE must be either "ascend" or "descend"');
  end
  [~, runs, len, stride, gap] = __along(a, given);
  sorted = __new(__class(a), rows(a), columns(a));
  places = __new(1, rows(a), columns(a));
  for j = 0:runs - 1
    first = 1 + j * gap;
    order = __new(1, 1, len);
    for i = 0:len - 1
      __put(order, i + 1, first + i * stride);
    end
    order = __ordered(a, order, descends);
    for i = 0:len - 1
      from = __at(order, i + 1);
      __put(sorted, first + i * stride, __get(a, from));
      __put(places, first + i * stride, __div(from - first, stride) + 1);
    end
  end
end

function r = unique(a)
  r = __own(a);
  if !isempty(a)
    r = sort(a(:));
    r = r([r(1:end - 1) != r(2:end); true]);
    if rows(a) == 1
      r = r.';
    end
  end
end

function r = ismember(a, set)
  set = __data(set)(:);
  r = __map(@(x) __truth(any(set == x)), 0, a);
end

function y = polyval(p, x)
  if !isvector(p) || isempty(p)
    __raise('polyval: P must be a vector of at least one coefficient');
  end
  y = __get(p, 1) * __map(@(x) 1.0, 1, x);
  for k = 2:numel(p)
    y = y .* x + __get(p, k);
  end
end

function r = conv(a, b)
  if !isvector(a) || !isvector(b) || isempty(a) || isempty(b)
    __raise('conv: both arguments A and B must be vectors');
  elseif numel(a) > numel(b)
    r = conv(b, a);
    return
  end
  r = __per_run(1, 1 + (rows(b) == 1), 1, numel(a) + numel(b) - 1);
  __fill(r, 0, 0, 8 * numel(r));
  for j = 1:numel(b)
    for i = 1:numel(a)
      __put(r, i + j - 1, __get(r, i + j - 1) + __get(a, i) * __get(b, j));
    end
  end
end
