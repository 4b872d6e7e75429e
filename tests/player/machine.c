// Preloaded into a player, it stands in for the kernel: a CEC adapter with a TV on it, the machine's boot id, and a disk
// that can fill up.
//
// The folder FAKE_MACHINE holds the TV's state in `tv` (on, standby, silent or stuck), a line for each request that
// reaches the bus in `bus`, and the boot id in `boot_id`. It uses the kernel's own structures, and so checks the player's.
// While the file `full` is there, no write to a file succeeds.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/cec.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct cec_log_addrs claimed;

static const char *in_folder(const char *name) {
  static __thread char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("FAKE_MACHINE"), name);
  return path;
}

static int tv_is(const char *state) {
  char found[16] = "";
  return readlink(in_folder("tv"), found, sizeof found - 1) > 0 && !strcmp(found, state);
}

static void tv_becomes(const char *state) {
  char next[4096];
  strcpy(next, in_folder("tv.next"));
  if (symlink(state, next) || rename(next, in_folder("tv"))) abort();
}

static int transmit(struct cec_msg *message) {
  if (!claimed.log_addr_mask || cec_msg_initiator(message) != claimed.log_addr[0]) return errno = EINVAL, -1;
  FILE *bus = fopen(in_folder("bus"), "a");
  for (unsigned i = 0; i < message->len; i++) fprintf(bus, "%02x", message->msg[i]);
  if (message->reply) fprintf(bus, " awaits %02x for %u ms", message->reply, message->timeout);
  fprintf(bus, "\n");
  fclose(bus);

  while (tv_is("stuck")) usleep(10000);
  if (tv_is("silent")) {
    message->tx_status = CEC_TX_STATUS_NACK | CEC_TX_STATUS_MAX_RETRIES;
    message->reply = 0;
    return 0;
  }
  message->tx_status = CEC_TX_STATUS_OK;
  if (message->msg[1] == CEC_MSG_IMAGE_VIEW_ON) tv_becomes("on");
  if (message->msg[1] == CEC_MSG_STANDBY) tv_becomes("standby");
  if (message->msg[1] == CEC_MSG_GIVE_DEVICE_POWER_STATUS) {
    message->rx_status = CEC_RX_STATUS_OK;
    message->len = 3;
    message->msg[0] = claimed.log_addr[0];
    message->msg[1] = CEC_MSG_REPORT_POWER_STATUS;
    message->msg[2] = tv_is("on") ? CEC_OP_POWER_STATUS_ON : CEC_OP_POWER_STATUS_STANDBY;
  }
  return 0;
}

/** The first address for a playback device counts as taken by another. */
static int claim(struct cec_log_addrs *wanted) {
  if (wanted->num_log_addrs) {
    if (claimed.num_log_addrs) return errno = EBUSY, -1;
    if (wanted->log_addr_type[0] != CEC_LOG_ADDR_TYPE_PLAYBACK || strcmp(wanted->osd_name, "Placard")) abort();
    wanted->log_addr[0] = CEC_LOG_ADDR_PLAYBACK_2;
    wanted->log_addr_mask = 1 << CEC_LOG_ADDR_PLAYBACK_2;
  }
  claimed = *wanted;
  return 0;
}

int ioctl(int fd, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  switch (request) {
    case CEC_ADAP_G_CAPS:
      *(struct cec_caps *)argument = (struct cec_caps){.capabilities = CEC_CAP_LOG_ADDRS | CEC_CAP_TRANSMIT};
      return 0;
    case CEC_ADAP_G_PHYS_ADDR:
      *(__u16 *)argument = 0x2100;
      return 0;
    case CEC_ADAP_G_LOG_ADDRS:
      *(struct cec_log_addrs *)argument = claimed;
      return 0;
    case CEC_ADAP_S_LOG_ADDRS:
      return claim(argument);
    case CEC_TRANSMIT:
      return transmit(argument);
    default:
      return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(fd, request, argument);
  }
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  if (!strcmp(path, "/proc/sys/kernel/random/boot_id")) path = in_folder("boot_id");
  return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}

ssize_t write(int fd, const void *bytes, size_t count) {
  struct stat file;
  if (!fstat(fd, &file) && S_ISREG(file.st_mode) && !access(in_folder("full"), F_OK)) return errno = ENOSPC, -1;
  return ((ssize_t(*)(int, const void *, size_t))dlsym(RTLD_NEXT, "write"))(fd, bytes, count);
}
