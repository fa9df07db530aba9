// One HMAC inside a TPM 2.0. libtss2 is loaded on first use, so that only those who bind their keys need it.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef enum __attribute__((enum_extensibility(closed))) {
    TPMOutcomeDone,
    TPMOutcomeNoLibrary,
    TPMOutcomeUnreachable,
    TPMOutcomeRefused,
} TPMOutcome;

/// Writes 32 bytes to `result`. The key follows from the chip's own seed and `key_name`, and never leaves the chip.
/// `response` gets the chip's code for a refusal.
TPMOutcome tpm_authenticate(const char *tcti, const uint8_t *key_name, size_t key_name_size, const uint8_t *message,
                            size_t message_size, uint8_t *result, uint32_t *response);
