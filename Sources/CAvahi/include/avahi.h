// Avahi's client and embedded responder, each loaded on first use into a namespace of its own. Both export
// avahi_entry_group_free, so if either were linked, the other would call the wrong one.
#pragma once
#include <avahi-client/client.h>
#include <avahi-client/lookup.h>
#include <avahi-client/publish.h>
#include <avahi-common/error.h>
#include <avahi-common/malloc.h>
#include <avahi-common/simple-watch.h>
#include <avahi-core/core.h>
#include <avahi-core/log.h>
#include <avahi-core/lookup.h>
#include <avahi-core/publish.h>

#define CLIENT_CALLS(CALL) \
    CALL(client_new) CALL(client_free) \
    CALL(entry_group_new) CALL(entry_group_add_record) CALL(entry_group_commit) CALL(entry_group_free) \
    CALL(record_browser_new) CALL(record_browser_free)

#define CORE_CALLS(CALL) \
    CALL(set_log_function) CALL(server_config_init) CALL(server_new) CALL(server_add) CALL(server_free) \
    CALL(s_entry_group_new) CALL(s_entry_group_commit) CALL(s_entry_group_free) \
    CALL(s_record_browser_new) CALL(s_record_browser_free) \
    CALL(key_new) CALL(key_unref) CALL(record_new_full) CALL(record_unref) CALL(rdata_parse) CALL(rdata_serialize)

#define CALL_FIELD(name) __typeof__(avahi_##name) *name;
typedef struct { CLIENT_CALLS(CALL_FIELD) } ClientCalls;
typedef struct { CORE_CALLS(CALL_FIELD) } CoreCalls;

/// Each returns 1 and fills in every call, or 0 if the library is not installed. A library is never unloaded.
int load_client_calls(ClientCalls *calls);
int load_core_calls(CoreCalls *calls);
