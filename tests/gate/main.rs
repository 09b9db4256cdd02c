//! Behaviour, through the real binary, on real Apache Kafka. One file for each thing that a user does.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]
#![allow(clippy::needless_borrows_for_generic_args, reason = "a temporary file that is moved is deleted at once")]

mod coordinators;
mod environments;
mod flags;
mod frameworks;
mod help;
mod java_logins;
mod logging;
mod new_cluster;
mod partitioners;
mod patterns;
mod plain_files;
mod rolling_out;
mod sampling;
mod smoke;
mod spring_application;
mod streams;
mod support;
mod token_logins;
mod topic_files;

mod advice;
mod aws;
mod bad_input;
mod certificates;
mod changing;
mod ci_reports;
mod contract_files;
mod deleting;
mod describing;
mod faults;
mod handing_over;
mod hostile_text;
mod judging;
mod library;
mod limits;
mod logging_in;
mod misreading;
mod older_brokers;
mod other_services;
mod outages;
mod overload;
mod permissions;
mod platform;
mod reaching;
mod reads_only;
mod rejections;
mod released;
mod reloading;
mod reports;
mod secrets;
mod tokens;
mod truth;
mod unread_settings;
mod watching;
