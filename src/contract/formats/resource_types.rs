//! The Kubernetes resources that describe a topic: one row for each product.

use super::document::KAFKA_TOPIC;

const TOPIC: &str = "Topic";
pub const JIKKOU_GROUP: &str = "kafka.jikkou.io";
pub const JIKKOU_LIST: &str = "KafkaTopicList";

/// Where one product's resource states a topic's name and requirements.
pub struct ResourceType {
    pub product: &'static str,
    /// Its API groups, at any version.
    pub groups: &'static [&'static str],
    pub kind: &'static str,
    /// What wins over `metadata.name`. `None` if nothing does.
    pub name: Option<NameField>,
    /// The field of `spec` that holds the requirements. `None` if `spec` itself does.
    pub requirements_in: Option<&'static str>,
    pub partitions: &'static str,
    pub replicas: &'static str,
    pub configs: &'static str,
    /// The field of `spec` that names ConfigMaps with more configs.
    pub config_map_refs: Option<&'static str>,
    /// The fields of `spec` that say nothing of the topic.
    pub other_fields: &'static [&'static str],
    /// The annotation that is `false` on a resource that the operator ignores.
    pub managed_annotation: Option<&'static str>,
    /// Whether an operator keeps the topic as the resource says.
    pub has_operator: bool,
    /// Whether a count of -1 stands for the broker's default, and so requires nothing.
    pub has_default_counts: bool,
    /// Whether the names of configs have `_` for `.`.
    pub has_underscored_configs: bool,
    pub has_counts_in_status: bool,
}

#[derive(Clone, Copy)]
pub enum NameField {
    Spec(&'static str),
    Annotation(&'static str),
}

/// What a row has unless it says otherwise.
const USUAL: ResourceType = ResourceType {
    product: "",
    groups: &[],
    kind: KAFKA_TOPIC,
    name: None,
    requirements_in: None,
    partitions: "partitions",
    replicas: "replicas",
    configs: "config",
    config_map_refs: None,
    other_fields: &[],
    managed_annotation: None,
    has_operator: true,
    has_default_counts: false,
    has_underscored_configs: false,
    has_counts_in_status: false,
};

const STRIMZI: ResourceType = ResourceType {
    product: "Strimzi",
    groups: &["kafka.strimzi.io"],
    name: Some(NameField::Spec("topicName")),
    managed_annotation: Some("strimzi.io/managed"),
    ..USUAL
};

pub const JIKKOU: ResourceType = ResourceType {
    product: "Jikkou",
    groups: &[JIKKOU_GROUP],
    configs: "configs",
    config_map_refs: Some("configMapRefs"),
    has_operator: false,
    has_default_counts: true,
    ..USUAL
};

static RESOURCE_TYPES: &[ResourceType] = &[
    STRIMZI,
    ResourceType { product: "IBM", groups: &["eventstreams.ibm.com"], ..STRIMZI },
    ResourceType {
        product: "Confluent",
        groups: &["platform.confluent.io"],
        name: Some(NameField::Spec("name")),
        partitions: "partitionCount",
        configs: "configs",
        other_fields: &["kafkaClusterRef", "kafkaRestClassRef", "kafkaRest"],
        has_counts_in_status: true,
        ..USUAL
    },
    ResourceType {
        product: "Redpanda",
        groups: &["cluster.redpanda.com"],
        kind: TOPIC,
        name: Some(NameField::Spec("overwriteTopicName")),
        replicas: "replicationFactor",
        configs: "additionalConfig",
        other_fields: &["cluster", "kafkaApiSpec", "interval", "metricsNamespace"],
        ..USUAL
    },
    ResourceType {
        product: "Aiven",
        groups: &["aiven.io"],
        name: Some(NameField::Spec("topicName")),
        replicas: "replication",
        other_fields: &["project", "serviceName", "authSecretRef", "tags", "termination_protection"],
        has_underscored_configs: true,
        ..USUAL
    },
    ResourceType {
        product: "Koperator",
        groups: &["kafka.banzaicloud.io"],
        name: Some(NameField::Spec("name")),
        replicas: "replicationFactor",
        other_fields: &["clusterRef"],
        has_default_counts: true,
        ..USUAL
    },
    ResourceType {
        product: "Crossplane",
        groups: &["topic.kafka.crossplane.io", "topic.kafka.m.crossplane.io"],
        kind: TOPIC,
        name: Some(NameField::Annotation("crossplane.io/external-name")),
        requirements_in: Some("forProvider"),
        replicas: "replicationFactor",
        other_fields: &["providerConfigRef", "deletionPolicy", "managementPolicies", "writeConnectionSecretToRef"],
        ..USUAL
    },
    JIKKOU,
];

impl ResourceType {
    pub fn find(group: &str, kind: &str) -> Option<&'static Self> {
        RESOURCE_TYPES.iter().find(|row| row.kind == kind && row.groups.contains(&group))
    }

    /// The fields that state a requirement, or hold some that do.
    pub fn requirement_fields(&self) -> Vec<&'static str> {
        let mut fields = vec!["spec", self.partitions, self.replicas, self.configs];
        fields.extend(self.requirements_in);
        fields.extend(self.config_map_refs);
        fields
    }

    /// The field of `spec` that names the topic.
    pub fn spec_name(&self) -> Option<&'static str> {
        match self.name? {
            NameField::Spec(field) => Some(field),
            NameField::Annotation(_) => None,
        }
    }

    /// Every field that `spec` may have.
    pub fn spec_fields(&self) -> Vec<&'static str> {
        let mut fields = Vec::from_iter(self.spec_name());
        match self.requirements_in {
            Some(field) => fields.push(field),
            None => fields.extend([self.partitions, self.replicas, self.configs]),
        }
        fields.extend(self.config_map_refs);
        fields.extend(self.other_fields);
        fields
    }
}

/// The products whose resources are read, for a message.
pub fn products() -> String {
    let products: Vec<_> = RESOURCE_TYPES.iter().map(|row| row.product).collect();
    products.join(", ")
}

/// Whether some product gives this kind to a topic, or to a list of its own.
pub fn is_topic_kind(kind: &str) -> bool {
    kind == JIKKOU_LIST || RESOURCE_TYPES.iter().any(|row| row.kind == kind)
}

/// Whether a resource describes Kafka topics. A `KafkaTopic` does in any group, but a `Topic` may be another system's.
pub fn is_topic_resource(group: &str, kind: &str) -> bool {
    kind == KAFKA_TOPIC || (group == JIKKOU_GROUP && kind == JIKKOU_LIST) || ResourceType::find(group, kind).is_some()
}

/// Whether `text` has the words by which a topic resource is known, wherever they stand.
pub fn mentions_topic_resource(text: &str) -> bool {
    kinds_mentioned(text).next().is_some()
}

/// The kinds of topic resource that occur in `text`. A `Topic` counts only beside its API group.
pub fn kinds_mentioned(text: &str) -> impl Iterator<Item = &'static str> {
    let has_group =
        |row: &&ResourceType| row.kind != KAFKA_TOPIC && row.groups.iter().any(|group| text.contains(group));
    let other_kinds = RESOURCE_TYPES.iter().filter(has_group).map(|row| row.kind);
    std::iter::once(KAFKA_TOPIC).chain(other_kinds).filter(|kind| text.contains(kind))
}
