% Statistics.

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

function r = meansq(a, dim)
  dim = __first_long(a, __given(dim));
  r = sumsq(__numbers(a, 'meansq'), dim) / size(a, dim);
end

function r = range(a), r = max(a) - min(a); end

function r = median(a, dim)
  dim = __first_long(a, __given(dim));
  if isempty(a)
    __raise('median: X cannot be an empty matrix');
  end
  s = sort(__doubles(a, 'median'), dim);
  n = size(s, dim);
  r = __slices(s, dim, floor((n + 1) / 2));
  if rem(n, 2) == 0
    r = (r + __slices(s, dim, n / 2 + 1)) / 2.0;
  end
  r(isnan(__slices(s, dim, n))) = NaN;
  r = __simple(r);
end

% mode takes the least of the values that are most frequent.
function [value, count] = mode(a, dim)
  if isempty(__doubles(a, 'mode'))
    __raise('mode: an empty matrix is not supported');
  end
  [dim, runs, len, stride, gap] = __along(a, __given(dim));
  s = sort(a, dim);
  [value, count] = deal(__per_run(1, dim, runs, 1), __per_run(1, dim, runs, 1));
  for j = 0:runs - 1
    [most, streak] = deal(0, 0);
    for k = 1 + j * gap:stride:1 + j * gap + (len - 1) * stride
      streak = 1 + streak * (streak > 0 && __get(s, k) == __get(s, k - stride));
      if streak > most
        most = streak;
        __put(value, j + 1, __get(s, k));
        __put(count, j + 1, most);
      end
    end
  end
end

% __deviations has a column for each variable.
function r = __deviations(a)
  if numel(__doubles(a, 'cov')) < 2
    __raise('cov: a scalar or an empty matrix is not supported');
  end
  r = reshape(a, [], __choice(rows(a) == 1, 1, columns(a)));
  r -= mean(r, 1);
end

function r = cov(a, b)
  if nargin == 1
    b = a;
  end
  x = __deviations(a);
  r = x.' * __deviations(b) / (rows(x) - 1);
end

function r = corr(a, b)
  if nargin == 2
    r = cov(a, b) ./ (std(a).' * std(b));
  else
    r = cov(a);
    r ./= sqrt(diag(r)) * sqrt(diag(r)).';
  end
end

% __last_at_most is the position of the last element of a sorted vector that does not exceed x, or 0.
function low = __last_at_most(sorted, x)
  [low, high] = deal(0, numel(sorted));
  while low < high
    middle = __div(low + high + 1, 2);
    if __get(sorted, middle) <= x
      low = middle;
    else
      high = middle - 1;
    end
  end
end

function counts = histc(a, edges)
  if !issorted(__vector(edges, 'histc')) || any(isnan(edges))
    __raise('histc: edges that are not sorted are not supported');
  end
  counts = __per_run(1, __first_long(__vector(a, 'histc'), __nothing()), 1, numel(edges));
  counts(:) = 0;
  for k = 1:numel(a)
    bin = __last_at_most(edges, __get(a, k));
    if bin > 0 && __get(a, k) <= __get(edges, numel(edges))
      counts(bin) += 1;
    end
  end
end

function r = accumarray(places, values, extents)
  if !iscolumn(places) || isempty(places) || !__is_within(places, Inf) || !isscalar(values) && numel(values) != numel(places)
    __raise('accumarray: only a column of subscripts, with one value or one for each, is supported');
  end
  r = zeros(max(places), 1);
  if nargin == 3
    if numel(extents) != 2 || extents(2) != 1 || extents(1) < rows(r)
      __raise('accumarray: only the size of a column that holds all the subscripts is supported');
    end
    r = zeros(extents);
  end
  for k = 1:numel(places)
    r(__at(places, k)) += __get(__doubles(values, 'accumarray'), min(k, numel(values)));
  end
end
