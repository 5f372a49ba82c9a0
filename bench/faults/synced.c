// This library is preloaded into a writer on Linux, and records which data in the folder WATCHED is certain to be on
// disk. It copies each synced file to DISK/INODE, and lists the folder in DISK/names whenever the folder is synced.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

// A hard link keeps a file's unsynced content available, and prevents its inode from being reused.
static void pin(const char *path, unsigned long inode) {
  char link_path[PATH_MAX];
  snprintf(link_path, sizeof link_path, "%s/%lu.live", getenv("DISK"), inode);
  link(path, link_path);
}

static void list_names(const char *folder, int out) {
  DIR *entries = opendir(folder);
  for (struct dirent *entry; (entry = readdir(entries));) {
    if (entry->d_type != DT_REG) continue;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
    pin(path, entry->d_ino);
    dprintf(out, "%lu %s\n", (unsigned long)entry->d_ino, entry->d_name);
  }
  closedir(entries);
}

int fsync(int file) {
  const char *watched = getenv("WATCHED"), *disk = getenv("DISK");
  char handle[64], path[PATH_MAX] = {0}, draft[PATH_MAX], target[PATH_MAX];
  struct stat status;
  snprintf(handle, sizeof handle, "/proc/self/fd/%d", file);
  if (readlink(handle, path, sizeof path - 1) < 0 || fstat(file, &status) < 0) return -1;
  if (strncmp(path, watched, strlen(watched)) != 0) return 0;
  if (S_ISDIR(status.st_mode) && strcmp(path, watched) != 0) return 0;

  // The copy is renamed into place, since the writer may be killed while it is made.
  snprintf(draft, sizeof draft, "%s/draft", disk);
  int out = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (S_ISDIR(status.st_mode)) {
    list_names(watched, out);
    snprintf(target, sizeof target, "%s/names", disk);
  } else {
    pin(path, status.st_ino);
    // Closing a second descriptor would drop SQLite's locks on the file, so one is opened only for a file that cannot be read.
    int in = (fcntl(file, F_GETFL) & O_ACCMODE) == O_WRONLY ? open(handle, O_RDONLY) : file;
    for (off_t offset = 0; sendfile(out, in, &offset, 1 << 30) > 0;);
    if (in != file) close(in);
    snprintf(target, sizeof target, "%s/%lu", disk, (unsigned long)status.st_ino);
  }
  close(out);
  return rename(draft, target);
}

int fdatasync(int file) { return fsync(file); }
