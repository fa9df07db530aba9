// Swift's Glibc leaves gettext out.
#pragma once

#include <libintl.h>
