// Turns a crash inside the library into a message. Go cannot catch one in C.
#include "shim.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char *last_words;
static int exit_code;
static struct sigaction go_handlers[NSIG];

static void on_crash(int signal, siginfo_t *info, void *context) {
  if (shim_has_turn()) {
    (void)!write(STDERR_FILENO, last_words, strlen(last_words));
    _exit(exit_code);
  }
  go_handlers[signal].sa_sigaction(signal, info, context);
}

void shim_guard(const char *message, int code) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  last_words = message;
  exit_code = code;
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaction(signals[i], &action, &go_handlers[signals[i]]);
}
