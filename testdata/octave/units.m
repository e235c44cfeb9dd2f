1;
function y = convert(x, unit)
  switch lower(unit)
    case 'f', y = x*9/5 + 32;
    case {'k', 'kelvin'}, y = x + 273.15;
    otherwise, error("convert:unit", "unknown unit '%s'", unit);
  endswitch
endfunction
convert([0 37 100], 'F')
convert(25, "Kelvin")
convert(1, 'rankine')
