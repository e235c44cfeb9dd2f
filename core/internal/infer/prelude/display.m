% How Octave shows a value, on a terminal that is 80 columns wide.

% The format is the sum of 1 for long, 2 for "g", 4 for "e" and 8 for compact.
function format(first, second)
  now = __peek(__globals() + 32);
  words = '';
  if nargin == 2
    words = lower([first, second]);
  elseif nargin == 1
    words = lower(first);
  end
  switch words
    case '', now = 0;
    case 'loose', now = bitand(now, 7);
    case 'compact', now = bitor(now, 8);
    case {'short', 'long', 'shortg', 'longg', 'shorte', 'longe'}
      now = bitand(now, 8) + (words(1) == 'l') + 2 * (words(end) == 'g' && numel(words) > 4) + 4 * (words(end) == 'e');
    otherwise
      __fail('format %s is not supported', words);
  end
  __poke(__globals() + 32, now);
end

function r = __is_format(bit), r = bitand(__peek(__globals() + 32), bit) != 0; end

function out = __blank_line(out), out = __repeat(out, 10, +!__is_format(8)); end

function clc(), end
function close(what), end
function more(state), end

function n = __digit_count(x)
  n = 0;
  if x != 0
    n = __int(floor(__log10(x))) + 1;
  end
end

% __extremes measures the magnitudes that are finite. For display, Octave takes an element of a
% matrix for an integer if it is one in single precision.
function [smallest, largest, integers, finite] = __extremes(a, roughly)
  [smallest, largest, integers, finite] = deal(Inf, 0.0, true, true);
  for k = 1:numel(a)
    x = abs(__get(a, k));
    if !isfinite(x)
      finite = false;
    elseif __form(a) != 3 || rem(k - 1, rows(a)) == __div(k - 1, rows(a))
      smallest = min(smallest, x);
      largest = max(largest, x);
      if roughly
        x = __single(x);
      end
      integers &= x == floor(x);
    end
  end
  smallest = min(smallest, largest);
end

% __decimals is how many places follow the point of a number with so many digits ahead of it.
function n = __decimals(digits, significant)
  if digits >= significant
    n = significant;
  elseif digits == 0
    n = significant - 1;
  else
    n = significant - digits;
  end
end

% __style chooses one conversion for all the elements, and the width of a column.
function [conversion, precision, width] = __style(a)
  is_long = __is_format(1);
  significant = 5 + 11 * is_long;
  is_range = numel(a) > 1 && (__form(a) == 1 || __form(a) == 2);
  [smallest, largest, integers, finite] = __extremes(a, numel(a) > 1);
  if is_range
    [base, limit] = deal(abs(__get(a, 1)), abs(__from_bits(__field(a, 48))));
    [smallest, largest, integers] = deal(min(base, limit), max(base, limit), __form(a) == 1);
  end
  most = __digit_count(largest);
  least = __digit_count(smallest);
  if integers
    needed = max(most, 1) + 1 + (numel(a) > 1);
    width = max(needed + 1, 6 * !finite);
    [conversion, precision] = deal(103, width - 2);
  else
    [conversion, precision] = deal(102, max(__decimals(most, significant), __decimals(least, significant)));
    needed = 1 + max(most, 1) + precision;
    width = needed + 3 + is_range;
  end
  if __class(a) == 0
    width = 3;
  elseif __is_format(2)
    [conversion, precision, width] = deal(103, significant, significant + 8);
  elseif __is_format(4) || needed > 8 + 9 * is_long
    [conversion, precision] = deal(101, significant - 1);
    width = significant + 8 + is_range + (most > 99 + (integers && !is_range) || least < -99);
  end
end

function out = __element(out, x, conversion, precision, width)
  if x == 0
    out = __padded(out, 0, '0', 0, width);
  else
    out = __number(__repeat(out, 32, 2), x, conversion, 0, width - 2, precision);
  end
end

% __lone_element pads only in the formats "g" and "e".
function out = __lone_element(out, x, class, conversion, precision)
  width = (class == 1) * (__is_format(2) * precision + __is_format(4) * (x == 0) * (precision + 6));
  out = __number(out, x + 0.0, __choice(x == 0, 100, conversion), 0, width, __choice(x == 0, -1, precision));
end

function out = __column_header(out, first, last)
  if first == last
    out = __append(out, sprintf(" Column %d:\n", first));
  elseif last == first + 1
    out = __append(out, sprintf(" Columns %d and %d:\n", first, last));
  else
    out = __append(out, sprintf(" Columns %d through %d:\n", first, last));
  end
  out = __blank_line(out);
end

% __shown appends the lines that disp prints.
function out = __shown(out, a)
  [m, n] = size(a);
  if __class(a) == 2
    for i = 1:max(m, 1)
      for j = 0:n * (m > 0) - 1
        out = __push(out, __int(__get(a, i + j * m)));
      end
      out = __push(out, 10);
    end
    return
  elseif isempty(a)
    out = __append(out, sprintf("[](%dx%d)\n", m, n));
    return
  end
  [conversion, precision, width] = __style(a);
  if isscalar(a)
    out = __push(__lone_element(out, __get(a, 1), __class(a), conversion, precision), 10);
    return
  elseif __form(a) == 4
    __raise('displaying what may be a permutation matrix is not supported: display full(...) of it');
  elseif __is_structured(__form(a))
    out = __blank_line(__append(out, __choice(__form(a) == 3, "Diagonal Matrix\n", "Permutation Matrix\n")));
  end
  across = __div(80, width);
  for first = 1:across:n
    last = min(first + across - 1, n);
    if n > across
      out = __column_header(__repeat(out, 10, +(first > 1 && !__is_format(8))), first, last);
    end
    for i = 1:m
      for j = first:last
        out = __element(out, __get(a, i + (j - 1) * m), conversion, precision, width);
      end
      out = __push(out, 10);
    end
  end
end

% __showable makes a handle into its text.
function a = __showable(a)
  if __class(a) == 3
    a = __handle_text(a);
  end
  a = __unless_handle(a);
end

function text = func2str(f_)
  text = __handle_text(__callable(f_));
  if __byte(text, 2) != 40
    text = text(2:end);
  end
end

function text = disp(a_)
  out = __shown(__new(2, 1, 0), __showable(a_));
  if nargout == 0
    __emit(1, out);
  else
    text = out;
  end
end

function fdisp(stream, a), __emit(__stream(stream), disp(a)); end

function __display(name, a_)
  a = __showable(a_);
  is_anonymous = __class(a_) == 3 && __get(a, 2) == 40;
  if !is_anonymous && (isscalar(a) || isempty(a) && !ischar(a) || ischar(a) && rows(a) <= 1)
    __emit(1, __shown(__append(__own(name), ' = '), a));
  else
    __emit(1, __push(__shown(__blank_line(__append(__own(name), " =\n")), a), 10));
  end
end

function r = full(a), r = __own(a); end
