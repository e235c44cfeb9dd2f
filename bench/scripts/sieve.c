#include "twin.h"

static void run(int r) {
  long n = 2000000 + r, count = 0, twins = 0;
  char *is_prime = memset(malloc(n + 1), 1, n + 1);
  is_prime[1] = 0;
  for (long i = 2; i * i <= n; i++)
    if (is_prime[i])
      for (long j = i * i; j <= n; j += i) is_prime[j] = 0;
  for (long k = 3; k <= n - 2; k += 2)
    if (is_prime[k] && is_prime[k + 2]) twins++;
  for (long k = 1; k <= n; k++) count += is_prime[k];
  printf("%ld %ld\n", count, twins);
  free(is_prime);
}
