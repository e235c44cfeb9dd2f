% Errors and warnings.

% __message is the text for error or warning. An identifier may come first, and a lone argument is not a template.
function text = __message(args)
  first = __item(args, 1);
  text = __string(first, 'error');
  if __is_identifier(text) && numel(args) == 1
    text = sprintf('call to error with message identifier ''%s'' requires message', text);
  elseif __is_identifier(text)
    text = __sprintf(__item(args, 2), args, 3);
  elseif numel(args) > 1
    text = __sprintf(first, args, 2);
  end
end

function r = __is_identifier(text)
  r = __place(58, text) > 1 && __place(58, text) < numel(text) && __byte(text, 1) != 58;
  for k = 1:numel(text)
    r &= __byte(text, k) != 37 && !__is_space(__byte(text, k));
  end
end

function text = __chomped(text)
  if !isempty(text) && __byte(text, numel(text)) == 10
    text = __reshaped(text, 1, numel(text) - 1);
  end
end

function error(varargin), __error_of(varargin); end

% __error_of does nothing if the message is empty.
function __error_of(args)
  if numel(args) == 0
    __raise('Invalid call to error');
  elseif !isempty(__item(args, 1))
    text = __message(args);
    if !isempty(text)
      __raise(__chomped(text));
    end
  end
end

function warning(varargin)
  if numel(varargin) == 0
    __raise('warning: listing the states is not supported');
  elseif strcmp(__item(varargin, 1), 'error') || strcmp(__item(varargin, 1), 'query')
    __raise('warning: only the states "on" and "off" are supported');
  elseif strcmp(__item(varargin, 1), 'off') || strcmp(__item(varargin, 1), 'on')
    if numel(varargin) == 1 || strcmp(__item(varargin, 2), 'all')
      __poke(__globals() + 400, +strcmp(__item(varargin, 1), 'off'));
    end
  elseif __peek(__globals() + 400) == 0
    __emit(2, __push(__append(__own('warning: '), __chomped(__message(varargin))), 10));
  end
end

function assert(observed_, varargin)
  if numel(varargin) == 0 || __class(observed_) == 0 && __class(__item(varargin, 1)) == 2
    if __class(observed_) < 2 && !isempty(observed_) && all(observed_(:))
    elseif numel(varargin) == 0
      __raise('assert (cond) failed');
    else
      __error_of(varargin);
    end
  elseif numel(varargin) == 1
    __assert_near(observed_, __item(varargin, 1), 0.0, __class(observed_) == __class(__item(varargin, 1)));
  else
    __assert_near(observed_, __item(varargin, 1), __scalar(__item(varargin, 2)), numel(varargin) == 2 && __class(observed_, __item(varargin, 1)) == 1);
  end
end

% __assert_near takes a negative tolerance to be relative.
function __assert_near(observed, expected, tolerance, ok)
  ok &= size_equal(__data(observed), __data(expected));
  for k = 1:numel(expected) * ok
    [x, y] = deal(__get(observed, k), __get(expected, k));
    difference = abs(x - y);
    if tolerance < 0 && y != 0
      difference = abs((x - y) / y);
    end
    ok &= x == y || isnan(x) && isnan(y) || isfinite(difference) && difference <= abs(tolerance);
  end
  if !ok
    __raise('assert (observed, expected) failed');
  end
end
