#pragma once

// With -DTWINPU_REFERENCE, prints a line for each entry of the headers' tables: its section, name,
// pipe, set of types on the chosen chip, and note.
#include <stdio.h>

#include "twinpu/isa/listing.h"

namespace twinpu::isa {

static const char* section = "";

bool list_section(const char* title) {
  section = title;
  return true;
}

bool list_builtin(const char* name, const char* pipe, TypeSet types, const char* note) {
  return printf("%s\t%s\t%s\t%u\t%s\n", section, name, pipe, types, note) > 0;
}

}  // namespace twinpu::isa

int main() {}
