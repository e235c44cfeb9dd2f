% Strings, and the walk over a template. Characters appear here by their codes: 37 is "%", and
% a conversion is 100 "d", 101 "e", 102 "f", 103 "g", 99 "c" or 115 "s".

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

function __emit(stream, text)
  done = 0;
  while done < numel(text)
    n = __write(stream, text, done, numel(text) - done);
    if n <= 0
      return
    end
    done += n;
  end
end

% __digits is the host's conversion of a magnitude, by "%.Nf", "%.Ne" or "%.Ng".
function text = __digits(x, conversion, precision)
  template = __own('%.000f');
  __put(template, 3, 48 + __div(precision, 100));
  __put(template, 4, 48 + rem(__div(precision, 10), 10));
  __put(template, 5, 48 + rem(precision, 10));
  __put(template, 6, conversion);
  text = __new(2, 1, 320 + precision);
  text = __reshaped(text, 1, __strfromd(text, __push(template, 0), x));
end

% __padded appends a field. The flags are 1 "-", 2 "+", 4 " " and 8 "0".
function out = __padded(out, sign, text, flags, width)
  room = width - numel(text) - (sign != 0);
  out = __repeat(out, 32, room * (bitand(flags, 9) == 0));
  out = __repeat(out, sign, +(sign != 0));
  out = __repeat(out, 48, room * (bitand(flags, 9) == 8));
  out = __repeat(__append(out, text), 32, room * bitand(flags, 1));
end

function text = __in_base(x, base, letters)
  n = 1;
  while x >= __from_bits(__shl(1023 + n * (3 + (base == 16)), 52))
    n += 1;
  end
  text = __new(2, 1, n);
  for k = n:-1:1
    digit = x - base * floor(x / base);
    __put(text, k, 48 + digit + (digit > 9) * (letters - 58));
    x = floor(x / base);
  end
end

% __number appends x by a conversion. A missing precision is -1.
function out = __number(out, x, conversion, flags, width, precision)
  is_signed = conversion == 100 || conversion == 105;
  is_unsigned = conversion == 117 || conversion == 111 || bitor(conversion, 32) == 120;
  sign = 43 * (bitand(flags, 2) != 0) + 32 * (bitand(flags, 6) == 4);
  if __bits(x) < 0 && !isnan(x)
    sign = 45;
  end
  if !isfinite(x)
    text = 'Inf';
    if isnan(x)
      text = 'NaN';
    end
    sign *= sign != 32;
    flags = bitand(flags, 1);
  elseif conversion == 99 || conversion == 115
    if x != floor(x) || x < 0 || x > 255
      __raise('printing a number that is not a character''s code with %s or %c is not supported');
    end
    text = __repeat(__new(2, 1, 0), __int(x), +(precision != 0));
    sign = 0;
    flags = bitand(flags, 1);
  elseif x == floor(x) && (is_signed || is_unsigned && x >= 0) && x < 9.3e18 + is_unsigned * 9.2e18
    if abs(x) >= 9223372036854775808.0 * (1 + is_unsigned)
      __raise('printing an integer of more than 64 bits with an integer conversion is not supported');
    elseif is_signed || conversion == 117
      text = __digits(abs(x), 102, 0);
    else
      text = __in_base(x, 16 - 8 * (conversion == 111), 65 + bitand(conversion, 32));
    end
    if sign == 45 && x == 0
      sign = 43 * (bitand(flags, 2) != 0) + 32 * (bitand(flags, 6) == 4);
    end
    sign *= is_signed;
    if precision >= 0
      text = __padded(__new(2, 1, 0), 0, text, 8, precision);
      flags = bitand(flags, 1);
    end
  else
    if is_signed || is_unsigned
      conversion = 103;
    end
    text = __digits(abs(x), conversion, precision + 7 * (precision < 0));
  end
  out = __padded(out, sign, text, flags, width);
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

% __escape reads what follows a backslash at i, and returns where that ends.
function [c, i] = __escape(t, i)
  c = __byte(t, i);
  k = __place(c, 'abtnvfr');
  if c == 120 || c >= 48 && c < 56
    [base, most] = deal(8 + 8 * (c == 120), i + 2);
    i -= c != 120;
    c = 0;
    while i < most
      digit = __place(bitor(__peek_at(t, i + 1), 32), '0123456789abcdef') - 1;
      if digit < 0 || digit >= base
        break
      end
      c = c * base + digit;
      i += 1;
    end
  elseif k > 0
    c = 6 + k;
  end
end

% __sprintf goes round the template until the arguments from k on run out. Output stops at the
% first conversion that has none left.
function out = __sprintf(template_, args, k)
  if __class(template_) != 2
    __raise('format TEMPLATE must be a string');
  end
  t = __characters(template_);
  has_escapes = __form(template_) != 5;
  out = __new(2, 1, 0);
  used = 0;
  converts = false;
  i = 0;
  while i < numel(t) || converts && k <= numel(args)
    i = i * (i < numel(t)) + 1;
    c = __byte(t, i);
    if c != 37
      if c == 92 && has_escapes && i < numel(t)
        [c, i] = __escape(t, i + 1);
      end
      out = __push(out, c);
      continue
    end
    [flags, width, precision] = deal(0, 0, -1);
    while true
      i += 1;
      c = __peek_at(t, i);
      flag = __place(c, '-+ 0');
      if flag > 0 && width == 0 && precision < 0
        flags = bitor(flags, __shl(1, flag - 1));
      elseif c == 46
        precision = 0;
      elseif c >= 48 && c <= 57 || c == 42 && k <= numel(args) && !isempty(__item(args, k))
        n = c - 48;
        if c == 42
          [x, k, used] = __next_number(args, k, used);
          if !(x >= 0 && x == floor(x))
            __raise('invalid field width, must be integer >= 0 and <= INT_MAX');
          end
          n = __int(min(x, 1e9));
        end
        if precision < 0
          width = min(10 * width + n, 1000000000);
        else
          precision = min(10 * precision + n, 1000);
        end
      elseif c != 108 && c != 104
        break
      end
    end
    if c == 37
      out = __push(out, 37);
      continue
    elseif __place(c, 'diuoxXfeEgGcs') == 0 || precision > 999
      __raise('invalid format specified, or one that is not supported');
    elseif k > numel(args)
      break
    end
    converts = true;
    arg = __data(__item(args, k));
    if isempty(arg) || c == 115 && __class(arg) == 2
      text = __new(2, 1, numel(arg) - used);
      for p = 1:numel(text)
        __put(text, p, __get(arg, used + p));
      end
      if precision >= 0 && precision < numel(text)
        text = __reshaped(text, 1, precision);
      end
      out = __padded(out, 0, text, bitand(flags, 1), width * (c == 115 || c == 99));
      k += 1;
      used = 0;
    else
      [x, k, used] = __next_number(args, k, used);
      out = __number(out, x, c, flags, width, precision);
    end
  end
  __set_field(out, 0, 8 + 5 * !has_escapes);
end

function [x, k, used] = __next_number(args, k, used)
  arg = __data(__item(args, k));
  used += 1;
  x = __get(arg, used);
  if used == numel(arg)
    k += 1;
    used = 0;
  end
end

function r = sprintf(template_, varargin), r = __sprintf(template_, varargin, 1); end
function printf(template_, varargin), __emit(1, __sprintf(template_, varargin, 1)); end

function fprintf(first_, varargin)
  if __class(first_) == 2
    __emit(1, __sprintf(first_, varargin, 1));
  elseif numel(varargin) > 0
    __emit(__stream(first_), __sprintf(__item(varargin, 1), varargin, 2));
  end
end

function stream = __stream(id)
  if numel(id) != 1 || __get(id, 1) != 1 && __get(id, 1) != 2
    __raise('files other than stdout and stderr are not supported');
  end
  stream = __int(__get(id, 1));
end

function r = stdout(), r = 1; end
function r = stderr(), r = 2; end
function fflush(stream), end
function puts(text), __emit(1, __string(text, 'puts')); end
function fputs(stream, text), __emit(__stream(stream), __string(text, 'fputs')); end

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

% __message is the text for error or warning. An identifier may come first, and a lone argument is not a template.
function text = __message(first, args)
  text = __string(first, 'error');
  is_identifier = __place(58, text) > 1 && __place(58, text) < numel(text) && __place(32, text) + __place(37, text) == 0;
  if is_identifier && numel(args) == 0
    text = sprintf('call to error with message identifier ''%s'' requires message', text);
  elseif is_identifier
    text = __sprintf(__item(args, 1), args, 2);
  elseif numel(args) > 0
    text = __sprintf(first, args, 1);
  end
  if !isempty(text) && __byte(text, numel(text)) == 10
    text = __reshaped(text, 1, numel(text) - 1);
  end
end

function error(first_, varargin)
  if !isempty(first_)
    __raise(__message(first_, varargin));
  end
end

function warning(first_, varargin)
  if !strcmp(first_, 'off') && !strcmp(first_, 'on')
    __emit(2, __push(__append(__own('warning: '), __message(first_, varargin)), 10));
  end
end

function assert(condition, varargin)
  if numel(varargin) > 0 && __class(__item(varargin, 1)) != 2
    __raise('assert is supported only with a condition and a message');
  elseif !__truth(condition)
    if numel(varargin) == 0
      __raise('assert (cond) failed');
    end
    __raise(__sprintf(__item(varargin, 1), varargin, 2));
  end
end

function r = strcmp(a, b), r = __class(a) == 2 && __class(b) == 2 && isequal(a, b); end
function r = strcmpi(a, b), r = __class(a) == 2 && __class(b) == 2 && isequal(lower(a), lower(b)); end
function r = char(a), r = __converted(2, __data(a)); end
function r = blanks(n), r = __repeat(__new(2, 0, 0), 32, __dimension(n)); end
function r = newline(), r = "\n"; end
function r = upper(a), r = __recased(a, 97, -32); end
function r = lower(a), r = __recased(a, 65, 32); end
function r = toupper(a), r = upper(a); end
function r = tolower(a), r = lower(a); end
function r = isspace(a), r = __map(@(c) c == 32 || c >= 9 && c <= 13, 0, a) & ischar(a); end
function r = isdigit(a), r = __map(@(c) c >= 48 && c <= 57, 0, a) & ischar(a); end

function r = __recased(a, first, shift)
  r = __own(a);
  for k = 1:numel(r) * ischar(a)
    c = __get(r, k);
    if c > 127
      __raise('changing the case of text that is not ASCII is not supported');
    end
    __put(r, k, c + shift * (c >= first && c < first + 26));
  end
end

% strtrim removes the columns at either end that are blank throughout.
function r = strtrim(a)
  if !ischar(a)
    __raise('strtrim: S argument must be a string or cellstring');
  end
  text = __characters(a);
  [first, last] = deal(columns(text) + 1, 0);
  for k = 1:numel(text)
    c = __byte(text, k);
    if c != 32 && (c < 9 || c > 13)
      last = __div(k - 1, rows(text)) + 1;
      first = min(first, last);
    end
  end
  r = __new(2, rows(text) * (last > 0), max(0, last - first + 1));
  __move(r, 0, text, (first - 1) * rows(text), numel(r));
end

function r = num2str(a_, how)
  a = __data(a_);
  if ischar(a) || isempty(a)
    r = __converted(2, a);
    r = __reshaped(r, rows(r) * ischar(a), columns(r) * ischar(a));
    return
  elseif nargin == 2 && ischar(how)
    if rows(a) > 1 || __place(10, __string(how, 'num2str')) + __place(92, __string(how, 'num2str')) > 0
      __raise('num2str: with a template, only one row and one line are supported');
    end
    r = strtrim(sprintf(how, a));
    return
  end
  [~, largest, integers, finite] = __extremes(a, false);
  digits = __digit_count(largest) - (largest != 0);
  if nargin == 2
    [conversion, precision] = deal(103, min(__dimension(how), 999));
    width = precision + 7;
  elseif __class(a) == 0
    [conversion, precision, width] = deal(102, 0, 3);
  elseif digits > 15 || !integers
    [conversion, precision] = deal(103, min(max(digits + 5, 5), 16));
    width = precision + 7;
  else
    [conversion, precision, width] = deal(102, 0, max(digits + 3, 5 * !finite));
  end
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

function r = int2str(a), r = num2str(round(__numbers(a, 'int2str'))); end

function r = mat2str(a_, precision)
  a = __numbers(__data(a_), 'mat2str');
  if nargin == 1
    precision = 15;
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
        r = __number(r, x, 103, 0, 0, min(__dimension(precision), 999));
      elseif x != 0
        r = __append(r, 'true');
      else
        r = __append(r, 'false');
      end
    end
  end
  r = __repeat(r, 93, +!isscalar(a));
end
