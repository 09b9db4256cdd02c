//! Each parser behind one call on raw bytes, for the fuzz targets and the property tests. None may panic.

use std::path::Path;

use crate::auth::{Contents, Passwords, Secret, Store};
use crate::check::{Rules, check};
use crate::config::{addresses, client};
use crate::contract::{Contract, Topic};
use crate::contract::{ContractBuilder, Medium};
use crate::kafka::ScramHash;
use crate::kafka::sasl::scram::Scram;
use crate::model::{InputErrors, Location};
use crate::report::text::Paint;
use crate::report::{CommandResult, Listing, Outcome, Reconciliation, Topics};
use crate::text::{Redacted, decode};
use crate::{kafka, plan, report};

/// Reads a contract. What is accepted must also print as text that reads back the same.
pub fn contract(bytes: &[u8]) {
    let read = |text: &str, medium| {
        let mut errors = InputErrors::default();
        let mut builder = ContractBuilder::new(&mut errors);
        builder.add(text, &Location::new(""), medium);
        let printed: String = builder.finish().lines().iter().map(|line| format!("{line}\n")).collect();
        errors.into_result(printed).ok()
    };
    let text = decode(bytes);
    for printed in [Medium::File, Medium::Variable].into_iter().filter_map(|medium| read(&text, medium)) {
        assert_eq!(read(&printed, Medium::File).as_ref(), Some(&printed));
    }
}

/// A broker's reply, as far as every report.
pub fn reply(bytes: &[u8]) {
    const CONTRACT: &str = "a:2:3:2 consumers=2 access=read local.retention.ms>=1 cleanup.policy=compact x.y<=0.5";
    let Some(observation) = kafka::fuzzing::reply(bytes) else { return };
    let contract = Contract { topics: Vec::from_iter(Topic::parse(CONTRACT)), ..Contract::default() };
    let findings = check(&contract, &Rules::default(), &observation);
    plan::plan(&contract, &findings, &observation);
    let topics = Topics { names: contract.names().cloned().collect(), states: observation.topics, ..Topics::default() };
    let described = report::describe::render(&observation.cluster, &topics, Listing::Named).text;
    let result = CommandResult::Check(Reconciliation { topics, ..Reconciliation::default() });
    let outcome = Outcome { cluster: Some(observation.cluster), findings, result, ..Outcome::default() };
    let text = report::text::render(&outcome, Paint::Plain);
    for report in [described, text, report::json::render(&outcome), report::github::render(&outcome)] {
        assert!(!report.contains(['\x1b', '\r']));
    }
    assert!(report::termination::render(&outcome).len() <= 4096);
}

/// The record batches of one partition.
pub fn batches(bytes: &[u8]) {
    kafka::fuzzing::batches(bytes);
}

/// A Java properties file.
pub fn properties(bytes: &[u8]) {
    if let Ok(text) = client::properties::decode(Path::new("client.properties"), bytes) {
        client::properties::parse(&text).for_each(drop);
        client::properties::parse_exact(&text).for_each(drop);
        client::providers::references(&text).for_each(drop);
        client::properties::first_yaml_line(&text);
    }
}

/// A JAAS line or file, and the lists that stand beside one.
pub fn jaas(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = client::jaas::parse(&text);
    let _ = client::jaas::parse_file(&text);
    client::jaas_file::path_in_jvm_options(&text);
    client::extensions::split_list(&text);
}

/// An application's file, in each syntax and under each framework.
pub fn framework(bytes: &[u8]) {
    use client::framework::document::{self, Syntax};
    use client::framework::{AppFile, Application, Framework};

    let environment = crate::config::Environment::new(std::iter::empty());
    for syntax in [Syntax::Properties, Syntax::Yaml] {
        let Ok(documents) = document::parse(&decode(bytes), syntax, &Location::file("a")) else { continue };
        let files = [AppFile { path: "a".into(), documents }];
        for framework in [Framework::Spring, Framework::Quarkus] {
            let Ok(application) = Application::new(framework, &environment, &files, |_, _| Ok(Vec::new())) else {
                continue;
            };
            application.ids(&mut Vec::new());
            for key in ["bootstrap.servers", "sasl.jaas.config", "ssl.keystore.location"] {
                application.property(key, &mut InputErrors::default());
            }
        }
    }
}

/// Broker addresses and URLs.
pub fn addresses(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = addresses::parse(&text);
    let _ = crate::transport::proxy::Proxy::parse(&text);
    Redacted::quoted(&text);
}

/// A broker's side of a SCRAM login.
pub fn scram(bytes: &[u8]) {
    thread_local! {
        // Kept, so that inputs with one salt share its slow hashing.
        static SCRAM: Scram = Scram::new(ScramHash::Sha256, "user".to_owned(), Secret::new("password"));
    }
    let first_line_length = bytes.iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |at| at + 1);
    let (challenge, server_final) = bytes.split_at(first_line_length);
    if let Ok((_, server_proof)) = SCRAM.with(|scram| scram.answer(&scram.open("n"), challenge.trim_ascii_end())) {
        assert!(server_proof.check(server_final).is_err());
    }
}

/// A key store or a trust store, in any format.
pub fn store(bytes: &[u8]) {
    let _ = Store::open(
        bytes,
        Passwords { store: None, key: Some(&Secret::new("password")) },
        Contents::CertificatesAndKeys,
    );
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::test_support::seeded;

    /// Pieces of the parser's own syntax, and now and then any byte or character.
    fn random_input(pieces: &'static str) -> impl Strategy<Value = Vec<u8>> {
        let piece = prop_oneof![
            12 => select(pieces.split('|').collect::<Vec<_>>()).prop_map(|piece| piece.as_bytes().to_vec()),
            1 => any::<char>().prop_map(|c| c.to_string().into_bytes()),
            1 => any::<u8>().prop_map(|byte| vec![byte]),
        ];
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    #[test]
    fn no_input_makes_a_parser_panic() {
        const TEXT: &str = "a|b.c| |\n|\r|,|;|:|=|>=|<=|#|'|\"|[|]|${|{{|}|1|-1|9e99|.|d|KiB|rf|retention.ms|x.y|compact|/|\\|(|*|group";
        const YAML: &str = "kind: KafkaTopic\napiVersion: kafka.strimzi.io/v1\nmetadata: {name: a}\n|spec:\n|  |config: |\
                            partitions: |x.y: |kind: List\n|items:|- |---\n|\n|{|}|[|]|,|&a |*a |<<: |!!str |010|1|'|~";
        const RESOURCES: &str = "---\nkind: Topic\napiVersion: topic.kafka.crossplane.io/v1\nmetadata: {name: a}\nspec:\n|\
            ---\nkind: KafkaTopic\napiVersion: aiven.io/v1\nmetadata: {name: a}\nspec:\n|\
            ---\nkind: KafkaTopicList\napiVersion: kafka.jikkou.io/v1\nitems:\n- metadata: {name: a}\n  spec:\n|\
            ---\nkind: ConfigMap\napiVersion: core.jikkou.io/v1\nmetadata: {name: m}\ndata:\n|\
            \x20   configMapRefs: [m]\n|    partitions: -1\n|    forProvider:\n|    config:\n|    configs:\n|\
            \x20     x_y: 1\n|      x.y: [a, b]\n|- metadata: {annotations: {jikkou.io/delete: true}}\n|{% a %}\n";
        const PLAIN: &str = "topics:|topics: [|provisioning:\n  topics:|meta: {name: a}\nspec:|\n|\n  |\n  - |a|a: |name: a|\
                             partitions: |replication: |retentionMinutes: |configs: |x.y: |defaults: |{|}|]|, |&a |*a |\
                             <<: |0|1|resource \"a\" {";
        for (parser, pieces) in [
            (contract as fn(&[u8]), TEXT),
            (contract, YAML),
            (contract, RESOURCES),
            (contract, PLAIN),
            (properties, "a|=|:| |\t|\\|\\u|d83d|00e9|\n|\r|#|é"),
            (jaas, "M required |a|=|\"|'|\\|;| |//|/*|*/|\n|7|é"),
            (framework, "\nspring.kafka.bootstrap-servers: |\nkafka.group.id: |\na: |${|a|:|}|\\|\n---|\n#---|[|]|é"),
            (framework, "\nspring.config.activate.on-profile: |\nmp.messaging.incoming.|\n%prod|.|\"|a|: |!|&|,"),
            (addresses, "a|:|1|[|]|::1|://|SSL|/|,| |'|${|é"),
            (batches, "\0|\x01|\x02|\x03|\x04|\x0c|\x7f|\0\0\0|a"),
            (scram, "r=n|x|,s=|AAAA|,i=|4096|\n|v=|,|="),
            (store, "-----BEGIN |CERTIFICATE|ENCRYPTED PRIVATE KEY|-----|-----END |MAA=|\\n|0|\x02\x01\x03"),
        ] {
            seeded::check(2000, random_input(pieces), |bytes| parser(&bytes));
        }
        seeded::check(
            4000,
            (any::<[u8; 2]>(), random_input("\0|\0\0|\0\0\0\0|\x01|\x02|\0\0\0\x01|\x7f|a")),
            |(request, body)| {
                reply(&[&request, &body[..]].concat());
            },
        );
        seeded::check(2000, random_input("\0\0\0\x01|\0\0\0\x02|\0\0|\0\0\0\0\0\0\0\0"), |bytes| {
            store(&[b"\xfe\xed\xfe\xed", &bytes[..], &[0; 20]].concat());
        });
    }
}
