1;
if pi>3, f=@sin; else f=@(x) x+1; end; f(1), k=2; if k>time(), g=@(x) x*k;
else g=@(x) [x k]; end; g(3), h=@(x) x; for i=1:5, h=@(x) h(x)*2+i; end;
h(1), feval(h,2), feval("sqrt",4), arrayfun(@(x) x^2+k,[1 2;3 4]), arrayfun(@(x) x>1,1:3)
for k=1:3, if k==2, y=[1 2]; end; if k>1, y(k)=k; end; end; y, for k=1:2
e=e+1; end; e, for k=1:3, z(k)=k^2; end; z, clear z; exist("z","var")
