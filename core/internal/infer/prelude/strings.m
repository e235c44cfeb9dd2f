% Strings. Characters appear here by their codes.

% __push and __append add to a row of characters that is owned.
function out = __push(out, c)
  n = numel(out) + 1;
  out = __resize(out, 1, n);
  __put(out, n, c);
end

function out = __append(out, text)
  n = numel(out);
  out = __resize(out, 1, n + numel(text));
  __move(out, n, text, 0, numel(text));
end

function out = __repeat(out, c, count)
  n = numel(out);
  if count > 0
    out = __resize(out, 1, n + count);
    __fill(out, n, c, count);
  end
end

function r = __characters(a)
  if __unboxed(a)
    r = __push(__new(2, 1, 0), __int(__get(a, 1)));
  else
    r = __as_string(a);
  end
end

function r = __string(a, name)
  if __class(a) != 2 || rows(a) > 1
    __fail('%s: only a string of one row is supported', name);
  end
  r = __own(__characters(a));
end

% __place is where c is in a set of characters, or 0.
function k = __place(c, set)
  k = numel(set);
  while k > 0 && __byte(set, k) != c
    k -= 1;
  end
end

function c = __peek_at(t, i)
  c = 0;
  if i <= numel(t)
    c = __byte(t, i);
  end
end

function r = strcmp(a, b), r = __class(b) == 2 && __class(a) == 2 && isequal(a, b); end
function r = strcmpi(a, b), r = __class(b) == 2 && __class(a) == 2 && isequal(lower(a), lower(b)); end
function r = strncmp(a, b, n), r = __same_start(a, b, __dimension(n)); end
function r = strncmpi(a, b, n), r = __same_start(lower(a), lower(b), __dimension(n)); end

function r = __same_start(a, b, n)
  if n == 0
    __raise('strncmp: N must be greater than 0');
  end
  r = ischar(a) && ischar(b) && min(numel(a), numel(b)) >= n && isequal(a(1:n)(:), b(1:n)(:));
end

function r = char(a), r = __converted(2, __data(a)); end
function r = blanks(n), r = __repeat(__new(2, 0, 0), 32, __dimension(__doubles(n, 'blanks'))); end
function r = newline(), r = "\n"; end
function r = upper(a), r = __recased(a, 97, -32); end
function r = lower(a), r = __recased(a, 65, 32); end
function r = toupper(a), r = upper(a); end
function r = tolower(a), r = lower(a); end

function r = __recased(a, first, shift)
  if __class(a) == 0
    __raise('changing the case of a logical value is not supported');
  end
  r = __own(a);
  for k = 1:numel(r) * ischar(a)
    c = __ascii(__get(r, k));
    __put(r, k, c + shift * (c >= first && c < first + 26));
  end
end

function c = __ascii(c)
  if c > 127
    __raise('the case and kind of a character that is not ASCII are not supported');
  end
end

function r = __is_space(c), r = c == 32 || c >= 9 && c <= 13; end

function r = __classify(f, a)
  if !ischar(a)
    __raise('classifying a number as a character is not supported');
  end
  r = __map(@(c) f(__ascii(c)), 0, a);
end

function r = isspace(a), r = __classify(@__is_space, a); end
function r = isdigit(a), r = __classify(@(c) c >= 48 && c <= 57, a); end
function r = isupper(a), r = __classify(@(c) c >= 65 && c <= 90, a); end
function r = islower(a), r = __classify(@(c) c >= 97 && c <= 122, a); end
function r = isalpha(a), r = isupper(a) | islower(a); end
function r = isletter(a), r = isalpha(a); end
function r = isalnum(a), r = isalpha(a) | isdigit(a); end

function r = strtrim(a), r = __trimmed(a, true); end
function r = deblank(a), r = __trimmed(a, false); end

% __trimmed removes the columns at the end, or at both ends, that are blank throughout.
function r = __trimmed(a, both)
  if !ischar(a)
    __raise('strtrim: S argument must be a string or cellstring');
  end
  text = __characters(a);
  [first, last] = deal(1 + both * columns(text), 0);
  for k = 1:numel(text)
    if !__is_space(__byte(text, k)) && (both || __byte(text, k) != 0)
      last = __div(k - 1, rows(text)) + 1;
      first = min(first, last);
    end
  end
  r = __new(2, rows(text) * (last > 0), max(0, last - first + 1));
  __move(r, 0, text, (first - 1) * rows(text), numel(r));
end

% strcat drops the spaces that end each part.
function r = strcat(varargin)
  r = __new(2, 1, 0);
  for k = 1:numel(varargin)
    part = __string(__item(varargin, k), 'strcat');
    n = numel(part);
    while n > 0 && (__byte(part, n) == 32 || __byte(part, n) == 0)
      n -= 1;
    end
    r = __append(r, __reshaped(part, 1, n));
  end
end

function r = __occurs_at(text, pattern, at)
  r = !isempty(pattern) && at + numel(pattern) - 1 <= numel(text);
  for k = 1:numel(pattern)
    r = r && __byte(text, at + k - 1) == __byte(pattern, k);
  end
end

function r = strfind(text, pattern)
  [text, pattern] = deal(__string(text, 'strfind'), __string(pattern, 'strfind'));
  r = __new(1, 0, 0);
  for at = 1:numel(text)
    if __occurs_at(text, pattern, at)
      r(end + 1) = at;
    end
  end
end

% strrep replaces occurrences that overlap too.
function r = strrep(text, old, new)
  [text, old, new] = deal(__string(text, 'strrep'), __string(old, 'strrep'), __string(new, 'strrep'));
  r = __new(2, 1, 0);
  replaced = 0;
  for at = 1:numel(text)
    if __occurs_at(text, old, at)
      r = __append(r, new);
      replaced = at + numel(old) - 1;
    elseif at > replaced
      r = __push(r, __byte(text, at));
    end
  end
  r = __reshaped(r, +!isempty(r), numel(r));
end

% str2double takes decimals that a single rounding converts: up to 15 digits, times a power of ten up to 22.
function r = str2double(given)
  text = strtrim(__string(given, 'str2double'));
  [sign, i] = __sign_at(text, 1);
  [r, whole, i] = __digits_at(text, i, 0.0);
  [decimals, exponent, exponent_sign, length] = deal(0, 0.0, 1, 1);
  if __peek_at(text, i) == 46
    [r, decimals, i] = __digits_at(text, i + 1, r);
  end
  if bitor(__peek_at(text, i), 32) == 101
    [exponent_sign, i] = __sign_at(text, i + 1);
    [exponent, length, i] = __digits_at(text, i, 0.0);
  end
  exponent = exponent_sign * exponent - decimals;
  if i <= numel(text) || whole + decimals == 0 || length == 0 || r > 9e15 || abs(exponent) > 22
    __fail('str2double: only a decimal number of up to 15 digits is supported, not "%s"', text);
  end
  scale = 1.0;
  for k = 1:__int(abs(exponent))
    scale *= 10;
  end
  r = sign * __choice(exponent < 0, r / scale, r * scale);
end

function [sign, i] = __sign_at(text, i)
  sign = 1 - 2 * (__peek_at(text, i) == 45);
  i += __place(__peek_at(text, i), '+-') > 0;
end

function [x, count, i] = __digits_at(text, i, x)
  count = 0;
  while __peek_at(text, i) >= 48 && __peek_at(text, i) <= 57
    [x, count, i] = deal(10 * x + (__byte(text, i) - 48), count + 1, i + 1);
  end
end

function r = num2str(a_, how)
  a = __data(a_);
  if ischar(a) || isempty(a)
    r = __converted(2, a);
    r = __reshaped(r, rows(r) * ischar(a), columns(r) * ischar(a));
    return
  elseif nargin == 2 && ischar(how)
    r = __by_template(a, __string(how, 'num2str'));
    return
  end
  [~, largest, integers, finite] = __extremes(a, false);
  digits = __digit_count(largest) - (largest != 0);
  if nargin == 2
    [conversion, precision] = deal(103, __precision(how));
    __doubles(a, 'num2str');
    width = precision + 7;
  elseif __class(a) == 0
    [conversion, precision, width] = deal(102, 0, 3);
  elseif digits > 15 || !integers
    [conversion, precision] = deal(103, min(max(digits + 5, 5), 16));
    width = precision + 7;
  else
    [conversion, precision, width] = deal(102, 0, max(digits + 3, 5 * !finite));
  end
  r = __in_columns(a, conversion, width, precision);
end

% __in_columns converts each element alike, and trims the blanks that all rows start with.
function r = __in_columns(a, conversion, width, precision)
  r = __new(2, 0, 0);
  for i = 1:rows(a)
    line = __new(2, 1, 0);
    for j = 0:columns(a) - 1
      line = __number(line, __get(a, i + j * rows(a)), conversion, 0, width, precision);
    end
    r = [r; line];
  end
  r = strtrim(r);
end

function n = __precision(given)
  n = __dimension(__doubles(given, 'a precision'));
  if n != given || n > 999
    __raise('only a precision from 0 to 999 is supported');
  end
end

function r = __by_template(a, template)
  if nnz(template == 37) != 1 && rows(a) > 1 || nnz(template == 37) == 0 || any(template == 10 | template == 92)
    __raise('num2str: only a template of one line, with one conversion for a matrix, is supported');
  end
  r = __new(2, 0, 0);
  for i = 1:rows(a)
    r = [r; deblank(sprintf(template, a(i, :)))];
  end
  r = strtrim(r);
end

% Unlike num2str, int2str writes out every digit.
function r = int2str(a_)
  a = __data(round(__numbers(a_, 'int2str')));
  if isempty(a)
    r = '';
    return
  end
  [~, largest, ~, finite] = __extremes(a, false);
  digits = __digit_count(largest) - (largest != 0);
  r = __in_columns(a, 102, max(digits + 3, 5 * !finite), 0);
end

function r = mat2str(a_, given)
  a = __numbers(__data(a_), 'mat2str');
  precision = 15;
  if nargin == 2
    precision = __precision(given);
  end
  if isempty(a)
    r = '[]';
    return
  end
  r = __repeat(__new(2, 1, 0), 91, +!isscalar(a));
  for i = 1:rows(a)
    for j = 1:columns(a)
      r = __repeat(r, 32 + 27 * (j == 1), +(i + j > 2));
      x = __get(a, i + (j - 1) * rows(a));
      if __class(a) != 0
        r = __number(r, x, 103, 0, 0, precision);
      else
        r = __append(r, __choice(x != 0, 'true', 'false'));
      end
    end
  end
  r = __repeat(r, 93, +!isscalar(a));
end
