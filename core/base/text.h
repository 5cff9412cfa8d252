/* Bounded strings, and text that came from users or the fabric. */
#ifndef IBC_BASE_TEXT_H
#define IBC_BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/util.h"

/* Room for a one-line message and its NUL. */
#define IBC_MESSAGE_SIZE 256

/* These cut what does not fit and always end the result with a NUL. */
void ibc_text_copy(char *out, size_t size, const char *text);
void ibc_text_format(char *out, size_t size, const char *format, ...) IBC_PRINTF(3, 4);
void ibc_text_append(char *out, size_t size, const char *format, ...) IBC_PRINTF(3, 4);

/*
 * Copies up to @length bytes, or to the first NUL. Control characters, direction overrides and
 * bytes that are not UTF-8 become '?', so that the result can't forge a log line or drive a
 * terminal. @out may be @text.
 */
void ibc_text_printable(char *out, size_t size, const char *text, size_t length);

/* How much of @text fits in @room bytes without cutting a UTF-8 character in two. */
size_t ibc_text_fit(const char *text, size_t room);

/* tolower(), but the same in every locale. */
static inline int ibc_ascii_lower(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* strerror() for threads. Takes either sign. The result lasts as long as the enclosing block. */
#define ibc_strerror(error) ibc_text_errno((char[64]){ 0 }, 64, error)
const char *ibc_text_errno(char *buffer, size_t size, int error);

/* Such as "4 min", rounded down. The result lasts as long as the enclosing block. */
#define ibc_duration(microseconds) ibc_text_duration((char[32]){ 0 }, 32, microseconds)
const char *ibc_text_duration(char *buffer, size_t size, int64_t microseconds);

/* FNV-1a. Its values reach the ledger and the lock file, so it must never change. */
uint64_t ibc_text_hash(const char *text);

#endif
