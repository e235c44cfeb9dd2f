1;
switch "a", case 97, disp(1), otherwise, disp(0), end; switch [], case []
disp(1), otherwise, disp(0), end; switch [1 1], case 1, disp(1), otherwise
disp(0), end; switch "abc", case {"x","abc"}, disp(1), otherwise, disp(0)
end; switch 1, case {2,true}, disp(1), end
if 1 | error("x"), disp(1), end; if 0 & error("x"), else disp(2), end; if 1 | []
disp(3), end; if [], disp(5), end; if [1 1 0], disp(6), end;[]||1,[]&&1
