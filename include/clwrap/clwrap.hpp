#pragma once

// All of clwrap but the conversions for CLHPP (clhpp.hpp). Each header below holds one topic.

#include "clwrap/access.hpp"
#include "clwrap/arguments.hpp"
#include "clwrap/binding.hpp"
#include "clwrap/block.hpp"
#include "clwrap/buffer.hpp"
#include "clwrap/buffer_or_image.hpp"
#include "clwrap/context.hpp"
#include "clwrap/device.hpp"
#include "clwrap/error.hpp"
#include "clwrap/event.hpp"
#include "clwrap/image.hpp"
#include "clwrap/image_format.hpp"
#include "clwrap/info.hpp"
#include "clwrap/kernel.hpp"
#include "clwrap/launch.hpp"
#include "clwrap/log.hpp"
#include "clwrap/mapping.hpp"
#include "clwrap/options.hpp"
#include "clwrap/pinned.hpp"
#include "clwrap/pool.hpp"
#include "clwrap/profile.hpp"
#include "clwrap/program.hpp"
#include "clwrap/queue.hpp"
#include "clwrap/result.hpp"
#include "clwrap/sampler.hpp"
#include "clwrap/selector.hpp"
#include "clwrap/signature.hpp"
#include "clwrap/source.hpp"
#include "clwrap/span.hpp"
#include "clwrap/svm.hpp"
#include "clwrap/transfer.hpp"
#include "clwrap/tuner.hpp"
#include "clwrap/values.hpp"

// The README's program uses std::printf without including this.
#include <cstdio>

#if !defined(CLWRAP_COMPILED) || defined(CLWRAP_IMPLEMENTATION)
#include "clwrap/impl/implementation.hpp"
#endif
