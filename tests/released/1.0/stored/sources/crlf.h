#pragma once
/* Two
   lines. */
#define CRLF 1
