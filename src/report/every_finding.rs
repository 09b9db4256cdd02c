//! Every kind of finding with its classification, message and hint, in one snapshot. No broker is needed.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::check::tests::{address, cluster, healthy, observed, partition, present};
use crate::check::{
    ChangeProblem, ClusterProblem, ExpectedCluster, Finding, RequirementProblem, Rules, SmokeProblem, check, disqualify,
};
use crate::contract::tests::contract;
use crate::model::{
    Action, Attribution, AuthError, AuthorizedOperations, BatchError, BrokerError, Caller, ChangeResult, ClientError,
    ConfigSource, Configs, CoordinatorKey, CoordinatorState, CoordinatorType, CredentialSlip, ErrorKind, InputError,
    InternalTopic, KeyAnalysis, Leader, Location, Mode, NewTopic, Observation, Partition, Partitioner, Principal,
    Resource, RoundTripError, RoundTripStep, SampleError, Step, TlsError, TopicDescription, TopicName, TopicState,
};
use crate::report::{CommandResult, Outcome, Reconciliation, Topics};

#[derive(Default)]
struct Page {
    text: String,
    caller: Caller,
    mode: Mode,
}

impl Page {
    fn add(&mut self, title: &str, findings: Vec<Finding>) {
        self.add_outcome(title, Outcome { findings, ..Outcome::default() });
    }

    /// Adds each finding's classification, and its JSON fields that are not null.
    fn add_outcome(&mut self, title: &str, outcome: Outcome) {
        assert!(!outcome.findings.is_empty(), "{title} has no finding");
        let outcome =
            Outcome { caller: self.caller.clone(), mode: Some(self.mode), cluster: Some(cluster()), ..outcome };
        let report: Value = serde_json::from_str(&super::json::render(&outcome)).unwrap();
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.text += &format!("\n# {title}\n");
        for (finding, fields) in outcome.findings.iter().zip(report["findings"].as_array().unwrap()) {
            let (code, severity) = (plain(&fields["code"]), plain(&fields["severity"]));
            let exit = finding.exit(outcome.strictness).code();
            let waits_for = if finding.problem.is_retriable() { "the deadline" } else { "the grace" };
            self.text += &format!("{code}: {severity}, exit {exit}, waited for until {waits_for}\n");
            for (name, value) in fields.as_object().unwrap() {
                match name.as_str() {
                    _ if value.is_null() => {}
                    "code" | "severity" | "topic" | "resource" => {}
                    "command" => self.text += "  (the hint is a command)\n",
                    _ => self.text += &format!("  {name}: {}\n", plain(value)),
                }
            }
        }
    }

    fn add_checked(&mut self, title: &str, text: &str, observation: &Observation) {
        let contract = Arc::new(contract(text));
        let findings =
            check(&contract, &Rules { dials_leaders: true, sample_size: Some(200), ..Rules::default() }, observation);
        let topics = Topics {
            names: contract.names().cloned().collect(),
            states: observation.topics.clone(),
            ..Topics::default()
        };
        let result = CommandResult::Check(Reconciliation { topics, ..Reconciliation::default() });
        self.add_outcome(&format!("{title}: {text}"), Outcome { contract, findings, result, ..Outcome::default() });
    }

    fn add_topic(&mut self, title: &str, text: &str, state: TopicState) {
        self.add_checked(title, text, &observed(&contract(text), vec![state]));
    }
}

fn broker_error(code: i16, is_retriable: bool) -> BrokerError {
    BrokerError { code, text: "the broker's words".to_owned(), is_retriable }
}

fn changed(mut state: TopicState, change: impl FnOnce(&mut TopicDescription)) -> TopicState {
    let TopicState::Present(present) = &mut state else { panic!("{state:?}") };
    change(present);
    state
}

fn inherited(state: TopicState) -> TopicState {
    changed(state, |present| {
        let Configs::Read(configs) = &mut present.configs else { panic!("no configs") };
        configs.iter_mut().for_each(|config| config.source = ConfigSource::Inherited);
    })
}

fn led_by(leader: Leader) -> TopicState {
    present(vec![Partition { leader, ..partition(3, 3) }], &[])
}

fn with_min_isr(replicas: i32, in_sync: i32, min_isr: &str) -> TopicState {
    present(vec![partition(replicas, in_sync)], &[("min.insync.replicas", min_isr)])
}

fn client_error(kind: ErrorKind) -> ClientError {
    ClientError { address: address(), kind }
}

#[test]
fn requirements() {
    let mut page = Page::default();
    page.add_topic("missing", "t:6:3:2 cleanup.policy=compact,delete", TopicState::Missing(None));
    page.add_topic("missing, too wide", "t:1:5", TopicState::Missing(None));
    page.add_topic("missing, a file's name", "t.txt", TopicState::Missing(None));
    for similar in ["a.bc", "a_b"] {
        let problem = RequirementProblem::Missing { wanted: NewTopic::default(), similar: Some(similar.to_owned()) };
        page.add("missing, like another", vec![Finding::new(&TopicName::new("a.b").unwrap(), problem)]);
    }
    for text in ["a.b partitions>=6", "t:2", "t consumers=5", "t replicas=2"] {
        page.add_topic("4 partitions of 3 replicas", text, healthy(4, &[]));
    }
    for text in ["a copartition=j; b copartition=j", "a:2 copartition=j; b copartition=j"] {
        page.add_checked(
            "2 and 4 partitions",
            text,
            &observed(&contract(text), vec![healthy(2, &[]), healthy(4, &[])]),
        );
    }
    page.add_topic(
        "a fourth replica is catching up",
        "t rf=3",
        present(vec![Partition { in_sync: vec![1, 2, 4], ..partition(4, 4) }], &[]),
    );
    page.add_topic("one replica", "t partitions>=2 consumers=3 rf=3", inherited(with_min_isr(1, 1, "2")));
    page.add_topic("3 replicas on 3 brokers", "t rf=4", healthy(1, &[]));
    for text in ["t retention.ms=1 vendor.tier=a,b", "t vendor.rule=a=b", "__consumer_offsets"] {
        page.add_topic("missing", text, TopicState::Missing(None));
    }
    page.add_topic("a value that the tools would split", "t vendor.rule='[a]'", healthy(1, &[("vendor.rule", "b")]));
    page.add_topic("not shown", "t message.timestamp.difference.max.ms=1 remote.copy.lag.ms=1", healthy(1, &[]));
    let configs = [("retention.ms", "-1"), ("cleanup.policy", "compact"), ("min.insync.replicas", "1")];
    page.add_topic("configs", "t retention.ms<=1d cleanup.policy=compact,delete min.isr=2", healthy(1, &configs));
    page.add_topic("inherited", "t segment.ms=1", inherited(healthy(1, &[("segment.ms", "2")])));
    page.add_topic("not shown", "t rf=3 access=read vendor.tier=a", present(vec![partition(0, 0)], &[]));
    for configs in [Configs::NotOffered, Configs::Denied, Configs::Failed(broker_error(-1, false))] {
        page.add_topic("configs unread", "t segment.ms=1", changed(healthy(1, &[]), |topic| topic.configs = configs));
    }
    page.add_topic("no match", "/x.*/", TopicState::Denied);
    page.add_topic("a client setting", "t auto.offset.reset=earliest", healthy(1, &[]));
    page.add_topic("an error", "t", TopicState::Failed(broker_error(17, false)));
    insta::assert_snapshot!(page.text);
}

#[test]
fn permissions() {
    let mut page = Page::default();
    let no_access = || changed(healthy(1, &[]), |topic| topic.operations = AuthorizedOperations::from_bits(1 << 8));
    for principal in [Principal::Unknown, Principal::Certificate("CN=a b".to_owned()), Principal::Iam] {
        page.caller = Caller { principal, is_secured: true, ..Caller::default() };
        page.add_topic("not visible", "t", TopicState::Denied);
        page.add_topic("only visible", "t access=read,write", no_access());
    }
    page.caller = Caller { principal: Principal::Anonymous, ..Caller::default() };
    page.add_topic(
        "missing and only visible",
        "t access=write",
        TopicState::Missing(AuthorizedOperations::from_bits(1 << 8)),
    );
    for mode in [Mode::Prod, Mode::Dev] {
        page.mode = mode;
        page.add_topic(&format!("not visible, in {}", mode.name()), "t:6:3:2 access=read", TopicState::Denied);
    }
    insta::assert_snapshot!(page.text);
}

#[test]
fn availability() {
    let mut page = Page::default();
    page.add_topic("not in the reply", "t", TopicState::left_out());
    for leader in [Leader::None, Leader::LacksListener, Leader::NotServing(1, Box::new(broker_error(6, true)))] {
        page.add_topic("leader", "t", led_by(leader));
    }
    for kind in
        [ErrorKind::Connect("Connection refused".to_owned()), ErrorKind::Tls(TlsError::Unfit("is odd".to_owned()))]
    {
        let mut observation = observed(&contract("t"), vec![healthy(2, &[])]);
        observation.unreachable_brokers.insert(1, client_error(kind));
        page.add_checked("leader's address", "t", &observation);
    }
    let mut observation = observed(&contract("t"), vec![healthy(2, &[])]);
    observation.unreachable_brokers.insert(2, client_error(ErrorKind::Connect("Connection refused".to_owned())));
    page.add_checked("a follower's address", "t", &observation);
    let led_by_each = (1..=5).map(|id| Partition { leader: Leader::Named(id), ..partition(5, 5) }).collect();
    let mut observation = observed(&contract("t"), vec![present(led_by_each, &[])]);
    observation.unreachable_brokers.extend((1..=5).map(|id| (id, client_error(ErrorKind::Closed(Step::Tls)))));
    page.add_checked("every leader's address", "t", &observation);
    page.add_topic("one replica is away", "t", with_min_isr(3, 2, "2"));
    page.add_topic("two are away", "t", with_min_isr(3, 1, "2"));
    page.add_topic("min ISR unread", "t", present(vec![partition(3, 1), partition(2, 1)], &[]));
    page.add_topic("min ISR equals the replicas", "t", with_min_isr(2, 2, "2"));
    page.add_topic("min ISR is above the replicas", "t", with_min_isr(1, 1, "2"));
    let mut uncapped = observed(&contract("t"), vec![inherited(with_min_isr(1, 1, "2"))]);
    uncapped.cluster.caps_min_isr = false;
    page.add_checked("the same, inherited, on an older broker", "t", &uncapped);
    insta::assert_snapshot!(page.text);
}

#[test]
fn cluster_settings_and_changes() {
    let mut page = Page::default();
    let expected = ExpectedCluster { id: "there".to_owned(), location: Location::new("PREFLIGHT_CLUSTER_ID") };
    let pinned = Rules { expected_cluster: Some(expected), ..Rules::default() };
    page.add("another cluster", Vec::from_iter(disqualify(&pinned, &cluster())));
    let mut small = observed(&contract("t"), vec![healthy(1, &[])]);
    small
        .internal_topics
        .insert(CoordinatorType::Group, InternalTopic { state: TopicState::Missing(None), replicas: Some(6) });
    page.add("a small cluster", check(&contract("t"), &Rules { min_brokers: 5, ..Rules::default() }, &small));
    page.mode = Mode::Dev;
    page.add("a laptop, in dev", vec![ClusterProblem::TooFewBrokers { needed: 3, listed: 1 }.into()]);
    page.add("a small cluster", vec![ClusterProblem::TransactionTopic { replicas: 3, brokers: 1 }.into()]);
    page.add("no certificate check", vec![ClusterProblem::Insecure.into()]);
    page.add("no name check and no CA", vec![ClusterProblem::NameUnchecked.into()]);
    let error = InputError { location: Location::file("topics.txt").at_line(2), message: "what is wrong".to_owned() };
    page.add("bad input", vec![error.into()]);
    let topic = TopicName::new("t").unwrap();
    page.add("not deleted yet", vec![Finding::new(&topic, ChangeProblem::StillExists)]);
    for (action, error) in [
        (Action::Create(NewTopic::default()), broker_error(40, false)),
        (Action::Grow { from: 1, to: 2 }, broker_error(60, true)),
        (Action::Delete, broker_error(29, false)),
    ] {
        page.add("a rejected change", vec![Finding::new(&topic, ChangeProblem::from_rejection(action, error))]);
    }
    insta::assert_snapshot!(page.text);
}

#[test]
fn connections() {
    let words = || "the system's words".to_owned();
    let rejected = |mechanism, slip| ErrorKind::Login(AuthError::Rejected { mechanism, message: words(), slip });
    let steps = [Step::Lookup, Step::Connect, Step::Tls, Step::ApiVersions, Step::Request("Metadata")];
    let mut kinds = Vec::from(steps.map(|step| ErrorKind::TimedOut(step, Duration::from_secs(5))));
    kinds.extend(steps[2..].iter().copied().map(ErrorKind::Closed));
    kinds.extend([
        ErrorKind::Lookup(words()),
        ErrorKind::Connect(words()),
        ErrorKind::OtherCluster(Some("there".to_owned())),
        ErrorKind::OutcomeUnknown(broker_error(7, true)),
        ErrorKind::RateLimited("Too many connects".to_owned()),
        ErrorKind::WantsTls,
        ErrorKind::WantsNoTls,
        ErrorKind::WantsSasl(vec!["PLAIN".to_owned()]),
        ErrorKind::WantsNoSasl,
        ErrorKind::Http,
        ErrorKind::NotKafka(*b"SSH-"),
        ErrorKind::ControllerPort,
        ErrorKind::Malformed { request: "Metadata", why: words() },
        ErrorKind::NoCommonVersion { request: "Metadata", offered: None, spoken: (4, 12) },
        ErrorKind::NoCommonVersion { request: "Metadata", offered: Some((0, 3)), spoken: (4, 12) },
        ErrorKind::Tls(TlsError::UnknownIssuer("CN=ca".to_owned())),
        ErrorKind::Tls(TlsError::WrongName { host: "kafka".to_owned(), names: vec!["other".to_owned()] }),
        ErrorKind::Tls(TlsError::OutOfDate { from: "then".to_owned(), until: "yesterday".to_owned() }),
        ErrorKind::Tls(TlsError::Unfit("cannot be parsed".to_owned())),
        ErrorKind::Tls(TlsError::ClientCertificate("BadCertificate".to_owned())),
        ErrorKind::Tls(TlsError::Handshake(words())),
        ErrorKind::Login(AuthError::Mechanism { asked: "PLAIN", offered: vec!["OAUTHBEARER".to_owned()] }),
        rejected("PLAIN", None),
        rejected("PLAIN", Some(CredentialSlip::EdgeSpace)),
        rejected("PLAIN", Some(CredentialSlip::Quotes)),
        rejected("PLAIN", Some(CredentialSlip::Backslash)),
        rejected("OAUTHBEARER", None),
        ErrorKind::Login(AuthError::Unproven("its signature is wrong")),
        ErrorKind::Login(AuthError::NoToken(words())).at_token_service("idp:443"),
        ErrorKind::Busy(503).at_token_service("idp:443"),
        ErrorKind::Tls(TlsError::Handshake(words())).at_token_service("idp:443"),
    ]);
    let mut page = Page::default();
    page.add("a bootstrap address", kinds.into_iter().map(client_error).map(Finding::from).collect());
    insta::assert_snapshot!(page.text);
}

#[test]
fn groups_and_transactional_ids() {
    let mut page = Page {
        caller: Caller { principal: Principal::User("app".to_owned()), ..Caller::default() },
        ..Page::default()
    };
    let refused = || client_error(ErrorKind::Connect("Connection refused".to_owned()));
    let not_found = || CoordinatorState::NotFound { unreachable: None };
    let only_describe = AuthorizedOperations::from_bits(1 << 8);
    for (title, state, internal_topic, replicas) in [
        ("no ACL", CoordinatorState::Denied, TopicState::Denied, None),
        (
            "only Describe",
            CoordinatorState::Found { broker: Some(1), operations: only_describe },
            TopicState::Denied,
            None,
        ),
        ("no operations", CoordinatorState::Found { broker: Some(1), operations: None }, TopicState::Denied, None),
        ("an old broker", CoordinatorState::NotOffered, TopicState::Denied, None),
        ("loading", CoordinatorState::Failed(broker_error(14, true)), TopicState::Denied, None),
        ("a silent broker", CoordinatorState::NotFound { unreachable: Some((2, refused())) }, TopicState::Denied, None),
        ("no leader", not_found(), led_by(Leader::None), None),
        ("too few brokers", not_found(), TopicState::Denied, Some(4)),
    ] {
        let text = "t group.id=billing transactional.id='billing 0'";
        let topic = changed(healthy(1, &[]), |topic| topic.operations = AuthorizedOperations::from_bits(3576));
        let mut observation = observed(&contract(text), vec![topic]);
        for key @ CoordinatorKey { kind, .. } in contract(text).coordinator_keys().into_keys() {
            observation.coordinators.insert(key, state.clone());
            observation.internal_topics.insert(kind, InternalTopic { state: internal_topic.clone(), replicas });
        }
        page.add_checked(title, text, &observation);
    }
    let text = "t access=create";
    let mut observation = observed(&contract(text), vec![TopicState::Missing(only_describe)]);
    observation.cluster_operations = only_describe;
    page.add_checked("absent, with no Create", text, &observation);
    insta::assert_snapshot!(page.text);
}

#[test]
fn partitioners() {
    let mut page = Page::default();
    let analysis = |attribution, matches| {
        Ok(KeyAnalysis { attribution, matches, keys: 200, placements: 200, ..KeyAnalysis::default() })
    };
    let single = Attribution::Single { partitioner: Partitioner::Crc32, rivals: Vec::new() };
    let mixed = Attribution::Mixed { partitioners: vec![Partitioner::Crc32, Partitioner::Murmur2], has_unknown: false };
    for (title, sample) in [
        ("another one", analysis(single, [30, 200, 30, 30, 30])),
        ("a mixture", analysis(mixed, [100, 130, 30, 30, 30])),
        ("no Read", Err(SampleError::Denied)),
        ("a bomb", Err(SampleError::Batch { partition: 0, error: BatchError::TooLargeDecompressed(64) })),
        ("no dialling", Err(SampleError::LeadersNotDialled)),
    ] {
        let text = "t partitioner=java";
        let mut observation = observed(&contract(text), vec![healthy(6, &[])]);
        observation.samples.insert(TopicName::new("t").unwrap(), sample);
        page.add_checked(title, text, &observation);
    }
    insta::assert_snapshot!(page.text);
}

#[test]
fn owned_prefixes() {
    let mut page = Page::default();
    let contract = contract("shop.orders");
    let rules = Rules { owned_prefixes: vec!["shop.".to_owned()], ..Rules::default() };
    let names = ["shop.old", "shop.orders", "shopping"].map(|name| TopicName::new(name).unwrap());
    let late = client_error(ErrorKind::TimedOut(Step::Request("Metadata"), Duration::from_secs(5)));
    for (title, listing) in [("one topic too many", Ok(names.into())), ("no listing", Err(late))] {
        let observation = Observation { listing: Some(listing), ..observed(&contract, vec![healthy(1, &[])]) };
        page.add(title, check(&contract, &rules, &observation));
    }
    insta::assert_snapshot!(page.text);
}

#[test]
fn smoke() {
    let mut page = Page::default();
    let step = RoundTripStep::Write;
    for (title, problem) in [
        ("not yet the leader", SmokeProblem::NotLeading(None)),
        ("denied", SmokeProblem::RoundTrip(RoundTripError::Rejected { step, error: broker_error(29, false) })),
        ("too few in sync", SmokeProblem::RoundTrip(RoundTripError::Rejected { step, error: broker_error(19, true) })),
        ("lost", SmokeProblem::RoundTrip(RoundTripError::NotReadBack { offset: 0 })),
    ] {
        page.add(title, vec![Finding::new(Resource::Broker(1), problem)]);
    }
    let leftover = SmokeProblem::NotDeleted(ChangeResult::Rejected(broker_error(73, false)));
    page.add("not deleted", vec![Finding::new(&TopicName::new("topic-preflight-smoke-1").unwrap(), leftover)]);
    insta::assert_snapshot!(page.text);
}
