1;
-2^2,2^-1,!1==0,2^3^2,-2',1:2+1,[1 -1],[1 - 1],[1 , -1 + 2],a=1;[a' a']
2^-1^2,[a (1)], 1e3, 1d2, 1_000, [a -a'], [1 -...
2], [1,2 % c
3,4], 1./[1 2]
2.^[1 2], 1.e1, [a == 1, a ~= 1, ~a], 5\10, [1 2].\4, 2**3
1/mod(-0,3),1/mod(-0,-3),1/mod(6,-3),1/mod(-6,-3),1/rem(-0,3),1/rem(3,-3)
1/rem(-3,-3),1/rem(-3,3),mod(5.5,-2),mod(-1e-20,1),mod(Inf,2),mod(5,0)
mod(1e17,3),1/round(-.2),1/sign(-0),sign(NaN),round(0.49999999999999994)
round(2.5),round(-2.5),mod(0.3,0.1),rem(5,0),mod(5,Inf),mod(-7,3),rem(-7,3)
1/(0*-3),mod(1:5,2), round(4503599627370497)-4503599627370497
sqrt(true),exp(true),floor("a"),sum("ab"),abs(true),mean([true false])
cumsum([true true]),isnan("a"),-true,+"a",!"a",logical([2 0]),true+true
["a":"e"], numel("é"), diff([true false]), sum(true), sort([true false])
x=0; for i=1:60, x=x+2^i; end; printf("%d\n",x); a=1;b=1; for i=1:100, c=a+b;
a=b;b=c; end; b, p=1; for i=1:25, p=p*i; end; p, n=2^31; n*n*n, 7/2, x=-5:5;
x(x<0)=0, i=0; while true, i++; if i>3, break; end; end; i, do i--; until i<0
i
x=[1 2 3]; x(2,:)=[4 5 6]; x(:,end+1)=[7;8], x(:,[1 2])=x(:,[2 1]), [x(1),x(2)]=deal(x(2),x(1));
x, x(x>5)=-x(x>5), x', x(:)', [1 2 3]+[1;2], [1 2]&[0 1], [1 2]==[1;2]
x=x*2; x.^2, 2.^x(1,:)
