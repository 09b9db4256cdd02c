/* Added to the linker's own script for the static binary.

   The kernel maps a program's code in blocks of 64 KiB, so one function that runs brings its neighbours into memory.
   The code of features that a run may not use is therefore moved away from the code that every run uses. Each pattern
   is part of a function's mangled path. Only the order changes, so a pattern that is out of date does no harm. */
SECTIONS {
  /* Equal copies of these are merged into one, which may carry the name of any crate. */
  .text.shared : {
    *(.text.*7raw_vec* .text.*9hashbrown3raw* .text.*4core4hash* .text.*4core3str* .text.*4core5slice*)
    *(.text.*_5alloc3vec?N* .text.*_5alloc3vec9into_iter* .text.*spec_from_iter* .text.*5alloc6borrow* .text.*5alloc5slice*)
    *(.text.*drop_in_place* .text.*drop_slow* .text.*7Display3fmtCs* .text.*short_backtrace* .text.*5MutexI*4lock*)
    *(.text.*11RandomState* .text.*5btree4node* .text.*allocate_for_slice*)
  }
  .text.tls : {
    *(.text.*rustls* .text.*webpki* .text.*4ring* .text.*9untrusted* .text.*5kafka4sasl*)
    *libring*:*(.text .text.*)
  }
  .text.optional : {
    /* Flags, and the other commands */
    *(.text.*clap_* .text.*3cli4args* .text.*8commands5watch* .text.*5audit* .text.*8describe* .text.*6delete*)
    /* Topic files, patterns and frameworks */
    *(.text.*granit_parser* .text.*regex_lite* .text.*walkdir* .text.*encoding_rs*)
    *(.text.*7formats4yaml* .text.*7formats5plain* .text.*7formats8document* .text.*7formats9resources*)
    /* Key stores and certificates */
    *(.text.*p12_keystore* .text.*pkcs* .text.*x509_* .text.*asn1_rs* .text.*der_parser* .text.*3der* .text.*3cms*)
    *(.text.*3aes* .text.*3des* .text.*4sha1* .text.*4sha2* .text.*4hmac* .text.*6cipher* .text.*6client3tls*)
    /* Logins, tokens and HTTP */
    *(.text.*reqsign* .text.*4jiff* .text.*jiff_core* .text.*quick_xml* .text.*5hyper* .text.*4http* .text.*4auth3aws* .text.*4auth4oidc* .text.*4auth5store*)
    *(.text.*6client5login* .text.*6client5token* .text.*serde_json*)
    /* Records, and smoke */
    *(.text.*rskafka* .text.*rsasl* .text.*ruzstd* .text.*lz4_flex* .text.*miniz_oxide* .text.*7records* .text.*5smoke*)
    /* Changes */
    *(.text.*4plan* .text.*8requests7changes* .text.*4gate5apply*)
    /* glibc's wide characters, conversions and name look-ups */
    *libc.a:*wprintf*(.text) *libc.a:*wscanf*(.text) *libc.a:gconv*(.text) *libc.a:wcsto*(.text)
    *libc.a:res_*(.text) *libc.a:ns*(.text) *libc.a:dns-*(.text) *libc.a:files-*(.text) *libc.a:getaddrinfo*(.text)
    /* Backtraces */
    *(.text.*gimli* .text.*addr2line* .text.*rustc_demangle* .text.*backtrace*)
  }

  /* A panic ends the process at once, so Rust's code needs no tables for unwinding. They take 0.5 MB.
     libgcc's own must stay: without them a backtrace, which some errors take under RUST_BACKTRACE=1, aborts. */
  /DISCARD/ : { *.rcgu.o(.eh_frame) }
} INSERT AFTER .text;
