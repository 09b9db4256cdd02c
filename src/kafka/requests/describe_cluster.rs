//! DescribeCluster, for the operations that this principal is allowed on the cluster.

use kafka_protocol::messages::DescribeClusterRequest;

use super::IfOffered;
use crate::kafka::Client;
use crate::kafka::pool::Target;
use crate::model::{AuthorizedOperations, ClientError, Cluster};

impl Client {
    /// `None` when the broker does not show them, as to a principal without Describe on the cluster.
    pub async fn cluster_operations(&self, cluster: &Cluster) -> Result<Option<AuthorizedOperations>, ClientError> {
        let request = DescribeClusterRequest::default().with_include_cluster_authorized_operations(true);
        match self.pool.read(Target::bootstrap(cluster), &IfOffered(request)).await? {
            Some(reply) if reply.error_code == 0 => {
                Ok(AuthorizedOperations::from_bits(reply.cluster_authorized_operations))
            }
            _ => Ok(None),
        }
    }
}
