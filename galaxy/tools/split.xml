<tool id="cavscan_split" name="cavscan split" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>cut proteins into parts to scan in parallel</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_3359"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        ln -s '$proteins' proteins &&
        cavscan split proteins --out parts
        #if str($residues)
            --residues $residues
        #else
            --parts $parts
        #end if
        @READING@
    ]]></command>
    <inputs>
        <param name="proteins" type="data" format="fasta,fasta.gz" label="Proteins"/>
        <param argument="--parts" type="integer" value="8" min="1" max="9999" label="Number of parts"/>
        <param argument="--residues" type="integer" optional="true" min="1" label="Residues in a part" help="If you give this, it decides the number of parts."/>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <collection name="fastas" type="list" label="${tool.name} on ${on_string}: parts">
            <discover_datasets pattern="(?P&lt;designation&gt;part-\d+)\.faa$" directory="parts" format="fasta"/>
        </collection>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="proteins" value="proteins.faa.gz" ftype="fasta.gz"/>
            <param name="parts" value="2"/>
            <output_collection name="fastas" type="list" count="2">
                <element name="part-0001" ftype="fasta">
                    <assert_contents>
                        <has_line_matching expression=">(P09067|P06239) .*" n="2"/>
                        <has_text text=">" n="2"/>
                    </assert_contents>
                </element>
                <element name="part-0002" ftype="fasta">
                    <assert_contents>
                        <has_text text=">" n="4"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Checks a FASTA file of proteins and cuts it into parts with about equal numbers of residues, so that their scans take equally
long. Run **cavscan scan** on the collection, then join each of its outputs with **cavscan gather**.

In that scan, switch on *Read sequences that look like DNA as proteins*: the whole file has been checked here, and a small part
alone can look like DNA.
    ]]></help>
    <expand macro="citations"/>
</tool>
