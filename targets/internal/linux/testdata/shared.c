#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(x) if (!(x)) puts(#x)

extern int counter, second_name;
extern const int limit;
void bump(void), count_odd(int n, int step);
uintptr_t address_in_code(int i), address_in_data(long i);

int theirs;
int their_function(void) { return 0; }

int main(void) {
  counter = 40;
  bump();
  bump();
  CHECK(counter == limit);
  CHECK(second_name == limit);
  CHECK(theirs == limit);

  uintptr_t want[] = {(uintptr_t)&counter, (uintptr_t)bump, (uintptr_t)&limit + 2, (uintptr_t)&theirs, (uintptr_t)their_function};
  for (int i = 0; i < 5; i++) {
    CHECK(address_in_code(i) == want[i]);
    CHECK(address_in_data(i) == want[i]);
  }

  // A store that the source does not make could undo another thread's. Here it would fault.
  uintptr_t size = sysconf(_SC_PAGESIZE);
  void *page = (void *)((uintptr_t)&counter & -size);
  CHECK(mprotect(page, size, PROT_READ) == 0);
  count_odd(100, 2);
  mprotect(page, size, PROT_READ | PROT_WRITE);
  puts("ok");
}
