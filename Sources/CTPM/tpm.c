#define _DEFAULT_SOURCE
#include "tpm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tss2/tss2_esys.h>
#include <tss2/tss2_tctildr.h>

#define LOADER_CALLS(CALL) CALL(Tss2_TctiLdr_Initialize) CALL(Tss2_TctiLdr_Finalize)
#define ESYS_CALLS(CALL) \
    CALL(Esys_Initialize) CALL(Esys_Finalize) CALL(Esys_CreatePrimary) CALL(Esys_HMAC) CALL(Esys_FlushContext) \
    CALL(Esys_Free)
#define FIELD(name) __typeof__(name) *name;
#define LOAD(name) && (tss.name = dlsym(library, #name))

static struct { LOADER_CALLS(FIELD) ESYS_CALLS(FIELD) } tss;
static int is_loaded;

static void load(void) {
    // This is libtss2's only switch for its log, which goes to standard error and can quote what is sent.
    setenv("TSS2_LOG", "all+none", 1);
    void *library = dlopen("libtss2-tctildr.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!(library LOADER_CALLS(LOAD))) return;
    library = dlopen("libtss2-esys.so.0", RTLD_NOW | RTLD_LOCAL);
    is_loaded = library ESYS_CALLS(LOAD);
}

static TSS2_RC make_key(ESYS_CONTEXT *context, const uint8_t *name, size_t name_size, ESYS_TR *key) {
    TPM2B_PUBLIC template = {.publicArea = {
        .type = TPM2_ALG_KEYEDHASH,
        .nameAlg = TPM2_ALG_SHA256,
        // NODA keeps us clear of the chip's own lockout, which would block every program that uses it.
        .objectAttributes = TPMA_OBJECT_FIXEDTPM | TPMA_OBJECT_FIXEDPARENT | TPMA_OBJECT_SENSITIVEDATAORIGIN |
                            TPMA_OBJECT_USERWITHAUTH | TPMA_OBJECT_NODA | TPMA_OBJECT_SIGN_ENCRYPT,
        .parameters.keyedHashDetail.scheme = {.scheme = TPM2_ALG_HMAC, .details.hmac.hashAlg = TPM2_ALG_SHA256},
    }};
    TPM2B_DIGEST *unique = &template.publicArea.unique.keyedHash;
    if (name_size > sizeof unique->buffer) return TSS2_ESYS_RC_BAD_SIZE;
    unique->size = (UINT16)name_size;
    memcpy(unique->buffer, name, name_size);
    TPM2B_SENSITIVE_CREATE sensitive = {0};
    TPM2B_DATA outside = {0};
    TPML_PCR_SELECTION registers = {0};
    return tss.Esys_CreatePrimary(context, ESYS_TR_RH_OWNER, ESYS_TR_PASSWORD, ESYS_TR_NONE, ESYS_TR_NONE, &sensitive,
                                  &template, &outside, &registers, key, NULL, NULL, NULL, NULL);
}

static TSS2_RC use_key(ESYS_CONTEXT *context, ESYS_TR key, const uint8_t *message, size_t size, uint8_t *result) {
    TPM2B_MAX_BUFFER input = {.size = (UINT16)size};
    if (size > sizeof input.buffer) return TSS2_ESYS_RC_BAD_SIZE;
    memcpy(input.buffer, message, size);
    TPM2B_DIGEST *output = NULL;
    TSS2_RC code =
        tss.Esys_HMAC(context, key, ESYS_TR_PASSWORD, ESYS_TR_NONE, ESYS_TR_NONE, &input, TPM2_ALG_SHA256, &output);
    explicit_bzero(&input, sizeof input);
    if (code != TSS2_RC_SUCCESS) return code;
    if (output->size == TPM2_SHA256_DIGEST_SIZE) {
        memcpy(result, output->buffer, TPM2_SHA256_DIGEST_SIZE);
    } else {
        code = TSS2_ESYS_RC_MALFORMED_RESPONSE;
    }
    explicit_bzero(output, sizeof *output);
    tss.Esys_Free(output);
    return code;
}

TPMOutcome tpm_authenticate(const char *tcti, const uint8_t *key_name, size_t key_name_size, const uint8_t *message,
                            size_t message_size, uint8_t *result, uint32_t *response) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!is_loaded) return TPMOutcomeNoLibrary;

    TSS2_TCTI_CONTEXT *link = NULL;
    if (tss.Tss2_TctiLdr_Initialize(tcti, &link) != TSS2_RC_SUCCESS) return TPMOutcomeUnreachable;
    ESYS_CONTEXT *context = NULL;
    *response = tss.Esys_Initialize(&context, link, NULL);
    if (*response == TSS2_RC_SUCCESS) {
        ESYS_TR key = ESYS_TR_NONE;
        *response = make_key(context, key_name, key_name_size, &key);
        if (*response == TSS2_RC_SUCCESS) {
            *response = use_key(context, key, message, message_size, result);
            tss.Esys_FlushContext(context, key);
        }
        tss.Esys_Finalize(&context);
    }
    tss.Tss2_TctiLdr_Finalize(&link);
    return *response == TSS2_RC_SUCCESS ? TPMOutcomeDone : TPMOutcomeRefused;
}
