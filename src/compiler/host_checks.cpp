#include "twinpu/compiler/steps.h"

namespace twinpu::compiler {

void check_host_code(Unit& /*unit*/, const Annotations& /*annotations*/) {}

}  // namespace twinpu::compiler
