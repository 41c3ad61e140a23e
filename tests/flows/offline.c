/* Preloaded, it makes a process and its children refuse any address but this machine's, and list it in $REFUSED_HOSTS.
   It sits below Python, so it also holds for DuckDB, Arrow and Typst. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int refused(const char *host) {
    if (!host || !strcmp(host, "127.0.0.1") || !strcmp(host, "::1") || !strcmp(host, "localhost")) return 0;
    FILE *record = fopen(getenv("REFUSED_HOSTS"), "a");
    fprintf(record, "%s\n", host);
    fclose(record);
    errno = ENETUNREACH;
    return 1;
}

static int refused_address(const struct sockaddr *address, socklen_t size) {
    char host[NI_MAXHOST] = "unreadable";
    if (!address || (address->sa_family != AF_INET && address->sa_family != AF_INET6)) return 0;
    getnameinfo(address, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    return refused(host);
}

int connect(int socket, __CONST_SOCKADDR_ARG to, socklen_t size) {
    return refused_address(to.__sockaddr__, size) ? -1 : REAL(connect)(socket, to, size);
}

ssize_t sendto(int socket, const void *data, size_t length, int flags, __CONST_SOCKADDR_ARG to, socklen_t size) {
    return refused_address(to.__sockaddr__, size) ? -1 : REAL(sendto)(socket, data, length, flags, to, size);
}

ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    return refused_address(message->msg_name, message->msg_namelen) ? -1 : REAL(sendmsg)(socket, message, flags);
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    return refused(host) ? EAI_FAIL : REAL(getaddrinfo)(host, service, hints, found);
}

int gethostbyname_r(const char *host, struct hostent *entry, char *room, size_t size, struct hostent **found, int *why) {
    if (!refused(host)) return REAL(gethostbyname_r)(host, entry, room, size, found, why);
    *found = NULL;
    *why = HOST_NOT_FOUND;
    return 0;
}
